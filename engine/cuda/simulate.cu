// The fused kernels, for recipes that settle the sum of a path's normals.
#include <algorithm>

#include "engine/cuda/even_shares.cuh"
#include "engine/cuda/launch.hpp"
#include "engine/cuda/runtime.hpp"

namespace optmc::cuda {
namespace {

constexpr unsigned fused_threads = 1024;

constexpr std::uint64_t most_items_split = 1 << 24;  // so that their groups are counted in 32 bits

template <class Draws>
constexpr bool is_stored =
    std::is_same_v<Draws, StoredDraws<float>> || std::is_same_v<Draws, StoredDraws<double>>;

template <class Scalar, class Kind>
constexpr bool has_spare_registers = !is_double<Scalar> || Kind::channels == 1;

// Chunks of one step and no missing path get a loop with nothing else in it.
enum class Loop { general, plain, plain_without_tails, plain_counting_zeros };

template <Loop Which, class Kind, class Draws, class Scalar>
__device__ void walk(const Kind& recipe, int steps, int paths, Draws& draws,
                     LaneSums<Scalar, Kind::channels>& sums, WarpTally<Scalar>& tally) {
    constexpr bool plain = Which != Loop::general;
    int zeros = 0;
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
            const bool is_counted = Which == Loop::plain_counting_zeros && payoffs[i] == 0;
            zeros += is_counted ? 1 : 0;
            tally.see(payoffs[i], exists(i) && !is_counted);
        }
        tally.template end_turn<has_spare_registers<Scalar, Kind>>();
    }
    if (Which == Loop::plain_counting_zeros) tally.see_zeros(zeros);
}

template <class Scalar, class Kind, class Draws>
__global__ __launch_bounds__(fused_threads) void simulate_paths(const __grid_constant__ Work work) {
    using Sums = LaneSums<Scalar, Kind::channels>;
    const auto simulate = [&](unsigned position, int paths, Draws& draws, Sums& sums,
                              WarpTally<Scalar>& tally) {
        const Kind recipe = *std::get_if<Kind>(&work.transfer.subjects[position].recipe);
        if (work.steps > 1 || paths % group_paths != 0) {
            walk<Loop::general>(recipe, work.steps, paths, draws, sums, tally);
        } else if (is_stored<Draws> && work.transfer.levels == 0) {
            // Worth its own loop only where no generator outweighs the queueing.
            walk<Loop::plain_without_tails>(recipe, 1, paths, draws, sums, tally);
        } else if (!std::is_same_v<Kind, ScenarioLoss> && tally.has_tail_of_zeros()) {
            walk<Loop::plain_counting_zeros>(recipe, 1, paths, draws, sums, tally);
        } else {
            walk<Loop::plain>(recipe, 1, paths, draws, sums, tally);
        }
        tally.template end_turn<has_spare_registers<Scalar, Kind>>(true);
    };
    if constexpr (is_stored<Draws>) {
        // Warps that read the same chunk at the same time share the cache.
        for_each_item<Scalar, Draws>(work, [&](unsigned /*item*/, unsigned position, int paths,
                                               Draws& draws, WarpTally<Scalar>& tally) {
            Sums sums(work.transfer.subjects[position]);
            simulate(position, paths, draws, sums, tally);
            sums.pass_to(tally);
        });
    } else {
        for_each_share<Scalar, Draws, Kind::channels>(work, simulate);
    }
}

struct FusedKernel {
    void (*function)(Work);
    std::size_t handover_bytes;  // for each warp; 0 if it splits no item
};

template <class Scalar, class Kind, class Draws>
FusedKernel fused_kernel() {
    return {simulate_paths<Scalar, Kind, Draws>,
            is_stored<Draws> ? 0 : sizeof(Handover<Draws, LaneSums<Scalar, Kind::channels>>)};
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

LaunchShape launch_simulation(const Task& task, Work work, const GpuInfo& gpu,
                              DeviceBuffer& handovers, cudaStream_t stream) {
    const bool stored = work.draws.stored != nullptr;
    const auto [kernel, handover_bytes] = with_draws(
        task, stored,
        [&]<class Scalar, class Draws>(std::type_identity<Scalar>, std::type_identity<Draws>) {
            if (task.revalues()) return fused_kernel<Scalar, ScenarioLoss, StoredDraws<Scalar>>();
            return std::holds_alternative<European>(task.subjects[0].recipe)
                       ? fused_kernel<Scalar, European, Draws>()
                       : fused_kernel<Scalar, EuropeanGreeks, Draws>();
        });
    const Blocks blocks(task, work, gpu, fused_threads);
    OPTMC_CUDA(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                    blocks.most_shared_bytes));
    int resident = 0;
    OPTMC_CUDA(cudaOccupancyMaxActiveBlocksPerMultiprocessor(
        &resident, kernel, static_cast<int>(blocks.threads), blocks.shared_bytes));
    const unsigned grid = blocks.with_work(resident);
    const std::uint64_t warps = std::uint64_t{grid} * blocks.threads / lanes;
    const std::uint64_t items = work.chunks.size() * work.positions;
    if (handover_bytes > 0 && grid <= gpu.multiprocessors * resident && items > warps &&
        items <= most_items_split) {
        work.memory = handovers.reserve(warps * handover_bytes);
    }
    kernel<<<grid, blocks.threads, blocks.shared_bytes, stream>>>(work);
    check(cudaGetLastError(), "the launch of simulate_paths");
    return blocks.shape(resident);
}

}  // namespace optmc::cuda
