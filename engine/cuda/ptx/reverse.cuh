// The kernel into which a reverse pass's program is pasted, and the fragments that add to its sums.
#pragma once

#include "engine/cuda/lane_memory.cuh"
#include "engine/cuda/ptx/cursor.cuh"
#include "engine/cuda/reverse_work.hpp"
#include "engine/devices/reverse_task.hpp"

namespace optmc::cuda {

// Terms are added up in two halves, as 64 bits take a loop in shared memory and are beyond `redux`.
// The low half leaves room for the carries of a group's terms.
inline constexpr int low_bits = 24;
static_assert(adjoint::term_bits <= 2 * low_bits);
using NodeHalves = std::array<std::array<unsigned, adjoint::most_nodes>, 2>;

__device__ inline unsigned low_half(std::uint64_t term) {
    return static_cast<unsigned>(term) % (1U << low_bits);
}

__device__ inline unsigned high_half(std::uint64_t term) {
    return static_cast<unsigned>(term >> low_bits);
}

__device__ inline std::uint64_t joined(unsigned low, unsigned high) {
    return std::int64_t{static_cast<int>(high)} * (1 << low_bits) + low;
}

// Where a warp's terms go.
struct Sink {
    std::uint64_t* sums;  // of the lane's batch
    std::size_t halves;   // in shared memory
    unsigned excess;      // the high word of the lane's
    int paths;            // from the group's first to the end of the chunk
    int batch;
    int held_slot;  // these two are one tally's of the whole warp, which this lane is to add
    std::uint64_t held;

    static __device__ Sink taken() {
        static_assert(word_register::sink + sizeof(Sink) / 4 <= word_register::count);
        return take<Sink, word_register::sink>();
    }
    __device__ void give_back() const { give<word_register::sink>(*this); }

    static __device__ bool is_by_lane() { return take<int, word_register::by_lane>() != 0; }

    // A note with no slot has a scale of 0, and so its terms are 0 unless they are not numbers.
    __device__ void check(adjoint::Note note, double rounded) {
        excess |= note.slot < 0 ? 0 : static_cast<unsigned>(adjoint::excess_in(rounded) >> 32);
    }

    __device__ void add(int slot, std::uint64_t term) const {
        asm volatile("red.global.add.u64 [%0], %1;"
                     :
                     : "l"(__cvta_generic_to_global(sums + slot)), "l"(term));
    }

    // The warp's total waits in the lane `holder`. Adding it at once would take a branch, which
    // would keep one tally from overlapping the next. `total_of` adds up 32 bits over the warp.
    template <class TotalOf>
    __device__ void tally(adjoint::Note note, const Normals<double>& values, int holder,
                          TotalOf total_of) {
        double sum = adjoint::rounder;
        for (const double value : values) sum = fma(value, note.scale(), sum);
        check(note, sum);
        const std::uint64_t term = adjoint::term_in(sum);
        if (is_by_lane()) {
            if (note.slot >= 0) add(note.slot, term);
            return;
        }
        const std::uint64_t total = joined(total_of(low_half(term)), total_of(high_half(term)));
        held = lane() == holder ? total : held;
        held_slot = lane() == holder ? note.slot : held_slot;
    }

    __device__ void add_held() {
        if (!is_by_lane() && held_slot >= 0) add(held_slot, held);
        held_slot = -1;
    }

    __device__ void scatter(adjoint::Note note, int nodes, const Normals<double>& places,
                            const Normals<double>& adjoints) {
        auto& [low, high] = *static_cast<NodeHalves*>(__cvta_shared_to_generic(halves));
        for (int i = 0; i < paths_per_lane; ++i) {
            const auto [below, share] = adjoint::nodes_around(places[i], nodes);
            const auto [whole, upper] = adjoint::node_terms(adjoints[i], share, note.scale());
            check(note, whole);
            for (int next = 0; next < 2; ++next) {
                const std::uint64_t term = next == 0
                                               ? adjoint::term_in(whole) - adjoint::term_in(upper)
                                               : adjoint::term_in(upper);
                if (is_by_lane()) {
                    if (term != 0 && note.slot >= 0) add(note.slot + below + next, term);
                } else {
                    atomicAdd(&low[below + next], low_half(term));
                    atomicAdd(&high[below + next], high_half(term));
                }
            }
        }
        if (is_by_lane()) return;
        __syncwarp();
        std::array<std::uint64_t, adjoint::most_nodes / lanes> totals;
        for (int i = 0; i < std::ssize(totals); ++i) {
            const int node = i * lanes + lane();
            totals[i] = joined(low[node], high[node]);
            low[node] = high[node] = 0;
        }
        __syncwarp();
        for (int i = 0; i < std::ssize(totals); ++i) {
            if (totals[i] != 0 && note.slot >= 0) add(note.slot + i * lanes + lane(), totals[i]);
        }
    }
};

// The two ways to add up over a warp. The second is one instruction, which a GPU before compute
// capability 8.0 lacks.
struct ByShuffles {
    __device__ unsigned operator()(unsigned value) const {
        for (int apart = lanes / 2; apart > 0; apart /= 2)
            value += __shfl_xor_sync(whole_warp, value, apart);
        return value;
    }
};

struct ByRedux {
    __device__ unsigned operator()(unsigned value) const {
        asm volatile("redux.sync.add.u32 %0, %0, 0xffffffff;" : "+r"(value));
        return value;
    }
};

template <class TotalOf>
__device__ __forceinline__ void tally_arguments() {
    Sink sink = Sink::taken();
    const auto note = take<adjoint::Note, word_register::note>();
    sink.tally(note, take<Normals<double>, x_register::arguments, double>(),
               take<int, word_register::whole>(), TotalOf{});
    sink.give_back();
}

template <class TotalOf>
__device__ __forceinline__ void tally_products() {
    Sink sink = Sink::taken();
    auto note = take<adjoint::Note, word_register::note>();
    const auto rows = take<LaneMemory<double>, word_register::first>();
    const auto columns = take<LaneMemory<double>, word_register::second>();
    const int size = take<int, word_register::whole>();
#pragma unroll 1
    for (int row = 0; row < size && note.slot >= 0; ++row) {
        const Normals<double> a = rows.load(row);
#pragma unroll 2
        for (int column = 0; column <= row; ++column, ++note.slot) {
            const Normals<double> b = columns.load(column);
            if (column % lanes == 0 && column > 0) sink.add_held();
            sink.tally(note, {{a[0] * b[0], a[1] * b[1], a[2] * b[2], a[3] * b[3]}}, column % lanes,
                       TotalOf{});
        }
        sink.add_held();
    }
    sink.give_back();
}

// clang-format off
extern "C" __device__ void optmc_tally_shuffles() { tally_arguments<ByShuffles>(); }
extern "C" __device__ void optmc_tally_redux() { tally_arguments<ByRedux>(); }
extern "C" __device__ void optmc_outer_shuffles() { tally_products<ByShuffles>(); }
extern "C" __device__ void optmc_outer_redux() { tally_products<ByRedux>(); }
// clang-format on

extern "C" __device__ void optmc_scatter() {
    Sink sink = Sink::taken();
    const auto [places, adjoints] = take<Pair<Normals<double>>, x_register::arguments, double>();
    sink.scatter(take<adjoint::Note, word_register::note>(), take<int, word_register::whole>(),
                 places, adjoints);
    sink.give_back();
}

extern "C" __device__ void optmc_add_held() {
    Sink sink = Sink::taken();
    sink.add_held();
    sink.give_back();
}

extern "C" __device__ void optmc_seed() {
    Normals<double> seeds;
    const Sink sink = Sink::taken();
    for (int i = 0; i < paths_per_lane; ++i)
        seeds[i] = i * lanes + lane() < sink.paths ? adjoint::narrowing_of(sink.batch) : 0;
    give<x_register::arguments, double>(seeds);
}

template <class Draws>
__device__ __forceinline__ void run_reverse(const ReverseWork& work) {
    asm volatile(OPTMC_PTX_DECLARATIONS);
    using OwnCursor = Cursor<double, Draws>;
    struct alignas(16) Shared {
        NodeHalves halves;
        typename Draws::Shared draws;
    };
    static_assert(sizeof(Shared) <= shared_bytes_per_reverse_warp);
    extern __shared__ uint4 block_shared[];
    const unsigned in_block = __shfl_sync(whole_warp, threadIdx.x / lanes, 0);
    Shared& shared = reinterpret_cast<Shared*>(block_shared)[in_block];
    const unsigned warp = in_block * gridDim.x + blockIdx.x;
    const auto items = static_cast<unsigned>(work.chunks.size()) * work.table_count;

    const auto values = LaneMemory<double>::in(work.memory + warp * work.warp_memory);
    for (int i = 0; i < work.program_memory; ++i) values.store(i, {});
    for (int node = lane(); node < adjoint::most_nodes; node += lanes)
        shared.halves[0][node] = shared.halves[1][node] = 0;
    __syncwarp();

    unsigned excess = 0;
    const std::size_t table_sums = std::size_t{adjoint::batches} * work.slots;
    const auto next_item = [&] {
        return __shfl_sync(whole_warp, lane() == 0 ? atomicAdd(work.items_taken, 1) : 0, 0);
    };
    for (unsigned item = next_item(); item < items; item = next_item()) {
        const unsigned table = item % work.table_count;
        const std::uint64_t chunk = work.chunks.first + item / work.table_count;
        OwnCursor cursor{.draws = Draws(shared.draws, work.draws, chunk),
                         .paths = work.layout.paths_in(chunk)};
        auto group = static_cast<unsigned>(work.layout.paths_before(chunk) / group_paths);
#pragma unroll 1
        for (; cursor.paths > 0; cursor.paths -= group_paths, ++group) {
            const int batch =
                Sink::is_by_lane() ? lane() : static_cast<int>(group % adjoint::batches);
            Sink{.sums = work.sums + table * table_sums + std::int64_t{batch} * work.slots,
                 .halves = __cvta_generic_to_shared(&shared.halves),
                 .excess = excess,
                 .paths = cursor.paths,
                 .batch = batch,
                 .held_slot = -1,
                 .held = 0}
                .give_back();
            cursor.give_back();
            give<word_register::first>(work.tables + std::size_t{table} * work.table_size);
            give<word_register::second>(values);
            give<word_register::whole>(work.table_size / 2);
            asm volatile(OPTMC_PTX_PROGRAM : : : "memory");
            cursor = OwnCursor::taken();
            excess = Sink::taken().excess;
        }
    }
    if (adjoint::is_too_large(std::uint64_t{excess} << 32))
        work.sums[work.table_count * table_sums] = 1;
}

}  // namespace optmc::cuda
