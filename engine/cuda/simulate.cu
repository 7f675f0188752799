// The fused kernels, for recipes that settle the sum of a path's normals.
#include <algorithm>

#include "engine/cuda/items.cuh"
#include "engine/cuda/launch.hpp"
#include "engine/cuda/runtime.hpp"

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
        tally.end_turn();
    }
}

template <class Scalar, class Kind, class Draws>
__global__ __launch_bounds__(fused_threads) void simulate_paths(const __grid_constant__ Work work) {
    for_each_item<Scalar, Draws>(work, [&](unsigned /*item*/, unsigned position, int paths,
                                           Draws& draws, WarpTally<Scalar>& tally) {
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
        tally.end_turn(true);
        for (int i = 0; i < Kind::channels; ++i)
            tally.add_channel(i, sums.sums[i], sums.squares[i]);
    });
}

// Returns use(std::type_identity<Scalar>, std::type_identity<Draws>), with the task's precision and
// source of draws.
template <class Use>
auto with_draws(const Task& task, bool stored, Use use) {
    const auto in = [&]<class Scalar>(std::type_identity<Scalar> scalar) {
        if (stored) return use(scalar, std::type_identity<StoredDraws<Scalar>>{});
        return task.streams.generator == Generator::philox
                   ? use(scalar, std::type_identity<FreshDraws<Scalar, PhiloxWords>>{})
                   : use(scalar, std::type_identity<FreshDraws<Scalar, TwisterWords>>{});
    };
    return task.precision == Precision::float64 ? in(std::type_identity<double>{})
                                                : in(std::type_identity<float>{});
}

}  // namespace

std::size_t warp_shared_bytes(const Task& task, bool stored) {
    return with_draws(
        task, stored,
        []<class Scalar, class Draws>(std::type_identity<Scalar>, std::type_identity<Draws>) {
            return sizeof(WarpShared<Scalar, Draws>);
        });
}

LaunchShape launch_simulation(const Task& task, const Work& work, const GpuInfo& gpu,
                              cudaStream_t stream) {
    const bool stored = work.draws.stored != nullptr;
    const auto kernel = with_draws(
        task, stored,
        [&]<class Scalar, class Draws>(std::type_identity<Scalar>, std::type_identity<Draws>) {
            if (task.revalues()) return simulate_paths<Scalar, ScenarioLoss, StoredDraws<Scalar>>;
            return std::holds_alternative<European>(task.subjects[0].recipe)
                       ? simulate_paths<Scalar, European, Draws>
                       : simulate_paths<Scalar, EuropeanGreeks, Draws>;
        });
    const Blocks blocks(task, work, gpu, fused_threads);
    OPTMC_CUDA(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                    blocks.most_shared_bytes));
    int resident = 0;
    OPTMC_CUDA(cudaOccupancyMaxActiveBlocksPerMultiprocessor(
        &resident, kernel, static_cast<int>(blocks.threads), blocks.shared_bytes));
    kernel<<<blocks.with_work(resident), blocks.threads, blocks.shared_bytes, stream>>>(work);
    check(cudaGetLastError(), "the launch of simulate_paths");
    return blocks.shape(resident);
}

}  // namespace optmc::cuda
