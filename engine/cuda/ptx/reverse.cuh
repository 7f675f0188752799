// The kernel into which a reverse pass's program is pasted, and the fragments that add to its sums.
#pragma once

#include "engine/cuda/ptx/cursor.cuh"
#include "engine/cuda/reverse_work.hpp"
#include "engine/devices/reverse_task.hpp"

namespace optmc::cuda {

// A term goes into shared memory in two halves, as an addition of 64 bits is a loop there. The low
// half leaves room for the carries of a group's terms.
inline constexpr int low_bits = 24;
static_assert(adjoint::term_bits <= 2 * low_bits);
using NodeHalves = std::array<std::array<unsigned, adjoint::most_nodes>, 2>;

// Where a warp's terms go.
struct Sink {
    std::uint64_t* sums;  // of the group's batch or, if it has several, of the first batch
    std::size_t halves;   // in shared memory
    int slots;
    int paths;  // from the group's first to the end of the chunk
    unsigned excess;
    unsigned unused;

    static __device__ Sink taken() {
        static_assert(word_register::sink + sizeof(Sink) / 4 <= word_register::count);
        return take<Sink, word_register::sink>();
    }
    __device__ void give_back() const { give<word_register::sink>(*this); }

    static __device__ int batch_shift() { return take<int, word_register::batch_shift>(); }
    static __device__ bool has_one_batch() { return batch_shift() == group_shift; }

    [[nodiscard]] __device__ bool exists(int i) const { return i * lanes + lane() < paths; }

    __device__ void check(std::uint64_t term) {
        excess |= static_cast<unsigned>(adjoint::too_large(term));
    }

    // For the lane's path i.
    __device__ void add(int i, int slot, std::uint64_t term) const {
        const int batch =
            has_one_batch() ? 0 : ((i * lanes + lane()) >> batch_shift()) % adjoint::batches;
        std::uint64_t* const sum = sums + (std::size_t{1} * batch * slots + slot);
        __builtin_assume(__isGlobal(sum));
        if (term != 0) add_atomically(*sum, static_cast<std::int64_t>(term));
    }

    __device__ void tally(int slot, const Normals<double>& values, double scale) {
        std::uint64_t total = 0;
        for (int i = 0; i < paths_per_lane; ++i) {
            const std::uint64_t term = exists(i) ? adjoint::rounded_product(values[i], scale) : 0;
            check(term);
            total += term;
            if (!has_one_batch()) add(i, slot, term);
        }
        if (!has_one_batch()) return;
        for (int apart = lanes / 2; apart > 0; apart /= 2)
            total += __shfl_xor_sync(whole_warp, total, apart);
        if (lane() == 0) add(0, slot, total);
    }

    __device__ void scatter(adjoint::Note note, int nodes, const Normals<double>& places,
                            const Normals<double>& adjoints) {
        auto& [low, high] = *static_cast<NodeHalves*>(__cvta_shared_to_generic(halves));
        for (int i = 0; i < paths_per_lane; ++i) {
            if (!exists(i) || adjoints[i] == 0) continue;
            const auto [below, share] = adjoint::nodes_around(places[i], nodes);
            const auto terms = adjoint::node_terms(adjoints[i], share, note.scale());
            check(terms.below + terms.above);
            for (int next = 0; next < 2; ++next) {
                const std::uint64_t term = next == 0 ? terms.below : terms.above;
                if (has_one_batch()) {
                    atomicAdd(&low[below + next], static_cast<unsigned>(term) % (1U << low_bits));
                    atomicAdd(&high[below + next], static_cast<unsigned>(term >> low_bits));
                } else {
                    add(i, note.slot + below + next, term);
                }
            }
        }
        if (!has_one_batch()) return;
        __syncwarp();
#pragma unroll
        for (int first = 0; first < adjoint::most_nodes; first += lanes) {
            const int node = first + lane();
            const std::int64_t upper = static_cast<int>(high[node]);
            add(0, note.slot + node, upper * (1 << low_bits) + low[node]);
            low[node] = high[node] = 0;
        }
        __syncwarp();
    }
};

extern "C" __device__ void optmc_tally() {
    Sink sink = Sink::taken();
    const auto note = take<adjoint::Note, word_register::note>();
    sink.tally(note.slot, take<Normals<double>, x_register::arguments, double>(), note.scale());
    sink.give_back();
}

extern "C" __device__ void optmc_scatter() {
    Sink sink = Sink::taken();
    const auto [places, adjoints] = take<Pair<Normals<double>>, x_register::arguments, double>();
    sink.scatter(take<adjoint::Note, word_register::note>(), take<int, word_register::whole>(),
                 places, adjoints);
    sink.give_back();
}

extern "C" __device__ void optmc_outer() {
    Sink sink = Sink::taken();
    auto note = take<adjoint::Note, word_register::note>();
    const auto* const rows = take<const Normals<double>*, word_register::first>();
    const auto* const columns = take<const Normals<double>*, word_register::second>();
    const int size = take<int, word_register::whole>();
    __builtin_assume(__isGlobal(rows) && __isGlobal(columns));
#pragma unroll 1
    for (int row = 0; row < size; ++row) {
        const Normals<double> a = rows[row * lanes];
#pragma unroll 1
        for (int column = 0; column <= row; ++column) {
            const Normals<double> b = columns[column * lanes];
            sink.tally(note.slot++, {{a[0] * b[0], a[1] * b[1], a[2] * b[2], a[3] * b[3]}},
                       note.scale());
        }
    }
    sink.give_back();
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
    if (warp >= items) return;

    std::byte* const memory = work.memory + warp * work.warp_memory;
    auto* const values = reinterpret_cast<Normals<double>*>(memory) + lane();
    for (int i = 0; i < work.program_memory; ++i) values[i * lanes] = {};
    for (int node = lane(); node < adjoint::most_nodes; node += lanes)
        shared.halves[0][node] = shared.halves[1][node] = 0;
    __syncwarp();

    unsigned excess = 0;
    const std::size_t table_sums = std::size_t{adjoint::batches} * work.slots;
    for (unsigned item = warp; item < items; item += gridDim.x * (blockDim.x / lanes)) {
        const unsigned table = item % work.table_count;
        const std::uint64_t chunk = work.chunks.first + item / work.table_count;
        OwnCursor cursor{.draws = Draws(shared.draws, work.draws, chunk),
                         .paths = work.layout.paths_in(chunk)};
        auto group = static_cast<unsigned>(work.layout.paths_before(chunk) / group_paths);
#pragma unroll 1
        for (; cursor.paths > 0; cursor.paths -= group_paths, ++group) {
            const std::size_t batch = Sink::has_one_batch() ? group % adjoint::batches : 0;
            Sink{.sums = work.sums + table * table_sums + batch * work.slots,
                 .halves = __cvta_generic_to_shared(&shared.halves),
                 .slots = work.slots,
                 .paths = cursor.paths,
                 .excess = excess}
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
    if (excess != 0) work.sums[work.table_count * table_sums] = 1;
}

}  // namespace optmc::cuda
