// The fused kernel: a warp takes a chunk from random words to statistics, and stores no path.
#include <algorithm>

#include "engine/cuda/kernels.hpp"
#include "engine/cuda/runtime.hpp"
#include "engine/cuda/warp_tally.cuh"

namespace optmc::cuda {
namespace {

struct Work {
    Ledger ledger;
    KeptScores kept;
    DrawSetup draws;
    Layout layout;
    Range chunks;
    std::uint64_t task_first_chunk;
    unsigned positions;
    Witness witness;
};

template <class Scalar, class Draws>
struct alignas(16) WarpShared {
    typename Draws::Shared draws;
    typename WarpTally<Scalar>::Shared tally;
};

// A lane's sums, about the shifts.
template <class Scalar, int Channels>
struct LaneSums {
    std::array<Scalar, Channels> shifts{};
    std::array<Scalar, Channels> sums{};
    std::array<Scalar, Channels> squares{};

    __device__ void add(const std::array<Scalar, Channels>& values) {
        for (int i = 0; i < Channels; ++i) {
            const Scalar deviation = values[i] - shifts[i];
            sums[i] += deviation;
            squares[i] = fma(deviation, deviation, squares[i]);
        }
    }
};

// Chunks of one step and no missing path get a loop with nothing else in it.
enum class Loop { general, plain, plain_without_tails };

template <Loop Which, class Kind, class Draws, class Scalar>
__device__ void walk(const Kind& recipe, int steps, int paths, Draws& draws,
                     LaneSums<Scalar, Kind::channels>& sums, WarpTally<Scalar>& tally) {
    constexpr bool plain = Which != Loop::general;
#pragma unroll 1
    for (int left = paths; left > 0; left -= group_paths) {
        std::array<typename Kind::template State<Scalar>, paths_per_lane> states;
        for (auto& state : states) state = recipe.template start<Scalar>();
#pragma unroll 1
        for (int step = 0; step < (plain ? 1 : steps); ++step) {
            const Normals<Scalar> normals = draws.next();
            for (int i = 0; i < paths_per_lane; ++i) recipe.advance(states[i], normals[i], step);
        }
        const auto exists = [&](int i) { return plain || i * lanes + lane() < left; };
        std::array<Scalar, paths_per_lane> payoffs;
#pragma unroll
        for (int i = 0; i < paths_per_lane; ++i) {
            const auto values = recipe.settle(states[i], plain ? 1 : steps);
            if (exists(i)) sums.add(values);
            payoffs[i] = values[0];
        }
        if (Which == Loop::plain_without_tails && !tally.any_to_see(payoffs)) continue;
        for (int i = 0; i < paths_per_lane; ++i) {
            if (exists(i)) tally.see(payoffs[i]);
        }
        tally.make_room_for_a_turn();
    }
}

template <class Scalar, class Kind, class Draws>
__global__ __launch_bounds__(1024) void simulate_paths(const __grid_constant__ Work work) {
    static_assert(sizeof(WarpShared<Scalar, Draws>) <= shared_bytes_per_warp);
    extern __shared__ uint4 block_shared[];
    // The shuffle shows the compiler that a warp's lanes all take the same branches below.
    const unsigned warp = __shfl_sync(whole_warp, threadIdx.x / lanes, 0);
    auto& shared = reinterpret_cast<WarpShared<Scalar, Draws>*>(block_shared)[warp];

    // Neighbouring items go to different blocks, which spreads an incomplete last lap evenly.
    const auto items = static_cast<unsigned>(work.chunks.size()) * work.positions;
    for (unsigned item = warp * gridDim.x + blockIdx.x; item < items;
         item += gridDim.x * (blockDim.x / lanes)) {
        const unsigned position = item % work.positions;
        const std::uint64_t chunk = work.chunks.first + item / work.positions;
        const Subject& subject = work.ledger.subjects[position];
        const Kind recipe = *std::get_if<Kind>(&subject.recipe);
        const int paths = work.layout.paths_in(chunk);

        LaneSums<Scalar, Kind::channels> sums;
        for (int i = 0; i < Kind::channels; ++i)
            sums.shifts[i] = static_cast<Scalar>(subject.shifts[i]);
        WarpTally<Scalar> tally(shared.tally, work.ledger, work.kept, position);
        Draws draws(shared.draws, work.draws, chunk);
        if (work.layout.steps > 1 || paths % group_paths != 0) {
            walk<Loop::general>(recipe, work.layout.steps, paths, draws, sums, tally);
        } else if (std::is_same_v<Draws, StoredDraws<Scalar>> && work.ledger.levels == 0) {
            // Worth a third loop only where no generator outweighs the queueing.
            walk<Loop::plain_without_tails>(recipe, 1, paths, draws, sums, tally);
        } else {
            walk<Loop::plain>(recipe, 1, paths, draws, sums, tally);
        }

        for (int i = 0; i < Kind::channels; ++i)
            tally.add_channel(i, sums.sums[i], sums.squares[i]);
        tally.hand_in(position == work.witness.position && chunk == work.witness.chunk);
        if (lane() == 0) {
            add_atomically(work.ledger.positions[position].paths, paths);
            add_atomically(work.ledger.receipt->roll_call, chunk - work.task_first_chunk + 1);
        }
    }
}

struct Kernel {
    void (*function)(Work);
    std::size_t shared_bytes;  // a warp
};

template <class Scalar, class Kind, class Draws>
Kernel kernel() {
    return {simulate_paths<Scalar, Kind, Draws>, sizeof(WarpShared<Scalar, Draws>)};
}

template <class Scalar>
Kernel kernel_for(const Task& task, bool stored) {
    return std::visit(
        [&]<class Kind>(const Kind&) {
            if (stored) return kernel<Scalar, Kind, StoredDraws<Scalar>>();
            return task.streams.generator == Generator::philox
                       ? kernel<Scalar, Kind, FreshDraws<Scalar, PhiloxWords>>()
                       : kernel<Scalar, Kind, FreshDraws<Scalar, TwisterWords>>();
        },
        task.subjects[0].recipe);
}

}  // namespace

LaunchShape launch_simulation(const Task& task, Range chunks, const void* normals,
                              const Ledger& ledger, KeptScores kept, const GpuInfo& gpu,
                              cudaStream_t stream) {
    const Kernel chosen = task.precision == Precision::float64
                              ? kernel_for<double>(task, normals != nullptr)
                              : kernel_for<float>(task, normals != nullptr);
    const auto limit = static_cast<int>(gpu.max_block_size / lanes * chosen.shared_bytes);
    OPTMC_CUDA(
        cudaFuncSetAttribute(chosen.function, cudaFuncAttributeMaxDynamicSharedMemorySize, limit));

    const unsigned block = task.shape.block_size.value_or(gpu.max_block_size);
    const std::size_t shared_bytes = block / lanes * chosen.shared_bytes;
    int resident = 0;
    OPTMC_CUDA(cudaOccupancyMaxActiveBlocksPerMultiprocessor(
        &resident, chosen.function, static_cast<int>(block), shared_bytes));
    const unsigned grid =
        task.shape.grid_size.value_or(gpu.multiprocessors * std::max(resident, 1));

    // Blocks that would have no work are not launched.
    const std::uint64_t items = chunks.size() * task.subjects.size();
    const auto blocks = static_cast<unsigned>(std::min<std::uint64_t>(grid, items));
    const Layout& layout = task.layout;
    chosen.function<<<blocks, block, shared_bytes, stream>>>(
        {.ledger = ledger,
         .kept = kept,
         .draws = {.seed = task.streams.seed,
                   .stored = normals,
                   .first_chunk = chunks.first,
                   .chunk_turns = layout.turns_for(layout.chunk_paths())},
         .layout = layout,
         .chunks = chunks,
         .task_first_chunk = task.chunks.first,
         .positions = static_cast<unsigned>(task.subjects.size()),
         .witness = task.witness.value_or(Witness{.position = task.subjects.size()})});
    check(cudaGetLastError(), "the launch of simulate_paths");
    return {.block_size = block, .grid_size = grid};
}

}  // namespace optmc::cuda
