// The fused kernels, for recipes that settle the sum of a path's normals; and every launch.
#include <algorithm>

#include "engine/cuda/items.cuh"

namespace optmc::cuda {
namespace {

constexpr unsigned fused_threads = 1024;

// Chunks of one step and no missing path get a loop with nothing else in it.
enum class Loop { general, plain, plain_without_tails };

template <Loop Which, class Kind, class Draws, class Scalar>
__device__ void walk(const Kind& recipe, int steps, int paths, Draws& draws,
                     LaneSums<Scalar, Kind::channels>& sums, WarpTally<Scalar>& tally) {
    constexpr bool plain = Which != Loop::general;
#pragma unroll 1
    for (int left = paths; left > 0; left -= group_paths) {
        Normals<Scalar> walks = draws.next();
#pragma unroll 1
        for (int step = 1; !plain && step < steps; ++step) {
            const Normals<Scalar> normals = draws.next();
            for (int i = 0; i < paths_per_lane; ++i) walks[i] += normals[i];
        }
        const auto exists = [&](int i) { return plain || i * lanes + lane() < left; };
        std::array<Scalar, paths_per_lane> payoffs;
#pragma unroll
        for (int i = 0; i < paths_per_lane; ++i) {
            const auto values = recipe.settle(walks[i]);
            for (int j = 0; j < Kind::channels && exists(i); ++j) sums.add(j, values[j]);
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
__global__ __launch_bounds__(fused_threads) void simulate_paths(const __grid_constant__ Work work) {
    for_each_item<Scalar, Draws>(
        work, [&](unsigned position, int paths, Draws& draws, WarpTally<Scalar>& tally) {
            const Subject& subject = work.transfer.subjects[position];
            const Kind recipe = *std::get_if<Kind>(&subject.recipe);
            LaneSums<Scalar, Kind::channels> sums(subject);
            if (work.steps > 1 || paths % group_paths != 0) {
                walk<Loop::general>(recipe, work.steps, paths, draws, sums, tally);
            } else if (std::is_same_v<Draws, StoredDraws<Scalar>> && work.transfer.levels == 0) {
                // Worth a third loop only where no generator outweighs the queueing.
                walk<Loop::plain_without_tails>(recipe, 1, paths, draws, sums, tally);
            } else {
                walk<Loop::plain>(recipe, 1, paths, draws, sums, tally);
            }
            for (int i = 0; i < Kind::channels; ++i)
                tally.add_channel(i, sums.sums[i], sums.squares[i]);
        });
}

template <class Kind>
Kernel kernel_for(const Kind& /*recipe*/, const Task& task, bool stored) {
    return choose_kernel(
        task, stored,
        []<class Scalar, class Asked>(std::type_identity<Scalar>, std::type_identity<Asked>) {
            using Draws =
                std::conditional_t<std::is_same_v<Kind, ScenarioLoss>, StoredDraws<Scalar>, Asked>;
            return Kernel{simulate_paths<Scalar, Kind, Draws>, sizeof(WarpShared<Scalar, Draws>),
                          fused_threads};
        });
}

Kernel kernel_for(const Walked& /*recipe*/, const Task& task, bool stored) {
    return walking_kernel(task, stored);
}

}  // namespace

LaunchShape launch_simulation(const Task& task, Range chunks, const void* normals,
                              const TransferBlock& transfer, KeptScores kept, const GpuInfo& gpu,
                              cudaStream_t stream) {
    const Kernel chosen =
        std::visit([&](const auto& recipe) { return kernel_for(recipe, task, normals != nullptr); },
                   task.subjects[0].recipe);
    const unsigned most_threads = std::min(gpu.max_block_size, chosen.most_threads);
    const auto limit = static_cast<int>(most_threads / lanes * chosen.shared_bytes);
    OPTMC_CUDA(
        cudaFuncSetAttribute(chosen.function, cudaFuncAttributeMaxDynamicSharedMemorySize, limit));

    const unsigned block = std::min(task.shape.block_size.value_or(most_threads), most_threads);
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
        {.transfer = transfer,
         .kept = kept,
         .draws = {.seed = task.streams.seed,
                   .stored = normals,
                   .first_chunk = chunks.first,
                   .chunk_turns = task.revalues() ? layout.chunk_paths() / group_paths
                                                  : layout.turns_for(layout.chunk_paths())},
         .layout = layout,
         .steps = task.steps(),
         .chunks = chunks,
         .task_first_chunk = task.chunks.first,
         .positions = static_cast<unsigned>(task.subjects.size()),
         .witness = task.witness.value_or(Witness{.position = task.subjects.size()})});
    check(cudaGetLastError(), "the launch of simulate_paths");
    return {.block_size = block, .grid_size = grid};
}

}  // namespace optmc::cuda
