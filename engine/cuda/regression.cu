// Runs the regression of pricing/exercise/ on the GPU. The whole walk backwards is one kernel,
// whose blocks wait for each other once at each decision and then all solve its equations.
#include <cooperative_groups.h>

#include <algorithm>

#include "engine/cuda/warp_tally.cuh"

namespace optmc::cuda {
namespace {

constexpr std::size_t most_shared_scratch = 47 << 10;  // in bytes

// A Team (regression.hpp) of one block.
struct OneBlock {
    static __device__ int slot(int path) { return path % lanes * paths_per_lane + path / lanes; }

    static __device__ void prefetch(const double* first, int count) {
        constexpr int sector = 4;
        for (int i = sector * static_cast<int>(threadIdx.x); i < count; i += sector * group_paths)
            asm volatile("prefetch.global.L1 [%0];" : : "l"(__cvta_generic_to_global(first + i)));
    }

    template <class Work>
    __device__ void paths(Work work) const {
        work(static_cast<int>(threadIdx.x));
    }

    template <class Work>
    __device__ void each(int count, Work work) const {
        __syncthreads();
        for (int i = static_cast<int>(threadIdx.x); i < count; i += group_paths) work(i);
        __syncthreads();
    }

    template <class Value>
    __device__ Pair<double> extent(int groups, Value value) const {
        __shared__ std::array<Pair<double>, group_paths / lanes> by_warp;
        Pair<double> range{infinity, -infinity};
        const auto widen = [&](const Pair<double>& other) {
            range = {optmc::min(other.first, range.first), optmc::max(other.second, range.second)};
        };
#pragma unroll 16
        for (int group = 0; group < groups; ++group) {
            const double one = value(group, static_cast<int>(threadIdx.x));
            widen({one, one});
        }
        for (int half = lanes / 2; half > 0; half /= 2) {
            widen({__shfl_xor_sync(whole_warp, range.first, half),
                   __shfl_xor_sync(whole_warp, range.second, half)});
        }
        __syncthreads();
        if (lane() == 0) by_warp[threadIdx.x / lanes] = range;
        __syncthreads();
        for (const Pair<double>& other : by_warp) widen(other);
        return {range.first + 0.0, range.second + 0.0};
    }
};

__device__ Regressing<OneBlock> regressing(const Regression& job, double* scratch) {
    extern __shared__ double shared_scratch[];
    return {{},
            job,
            scratch != nullptr ? scratch + std::size_t{blockIdx.x} * job.scratch_size()
                               : shared_scratch};
}

__global__ __launch_bounds__(group_paths) void prepare_regressions(
    const __grid_constant__ Regression job, double* scratch) {
    const Regressing<OneBlock> steps = regressing(job, scratch);
    for (int i = blockIdx.x; i < path_kinds * job.decisions; i += gridDim.x)
        steps.prepare(i / path_kinds, i % path_kinds);
}

__global__ __launch_bounds__(group_paths) void walk_backwards(
    const __grid_constant__ Regression job, double* scratch) {
    const Regressing<OneBlock> steps = regressing(job, scratch);
    const bool has_one_group = gridDim.x == job.groups;
    for (int group = blockIdx.x; group < job.groups; group += gridDim.x) steps.begin(group);
    for (int decision = job.decisions; decision-- > 0;) {
        for (int group = blockIdx.x; group < job.groups; group += gridDim.x)
            steps.sum(decision, group);
        cooperative_groups::this_grid().sync();
        if (decision > 0) steps.prefetch(decision - 1, blockIdx.x);
        const double* const coefficients = steps.solve(decision, blockIdx.x == 0);
        for (int group = blockIdx.x; group < job.groups; group += gridDim.x)
            steps.decide(decision, group, coefficients, has_one_group);
    }
}

}  // namespace

void launch_regression(const Regression& job, const GpuInfo& gpu, DeviceBuffer& scratch,
                       cudaStream_t stream) {
    const std::size_t bytes = job.scratch_size() * sizeof(double);
    const std::size_t shared = bytes <= most_shared_scratch ? bytes : 0;
    int resident = 0;
    OPTMC_CUDA(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, walk_backwards, group_paths,
                                                             shared));
    const int most_blocks = static_cast<int>(gpu.multiprocessors) * std::min(resident, 2);
    auto* room =
        reinterpret_cast<double*>(shared > 0 ? nullptr : scratch.reserve(bytes * most_blocks));

    prepare_regressions<<<std::min(path_kinds * job.decisions, most_blocks), group_paths, shared,
                          stream>>>(job, room);
    check(cudaGetLastError(), "the launch of prepare_regressions");
    Regression argument = job;
    std::array<void*, 2> arguments{&argument, &room};
    OPTMC_CUDA(cudaLaunchCooperativeKernel(walk_backwards, std::min(job.groups, most_blocks),
                                           group_paths, arguments.data(), shared, stream));
}

}  // namespace optmc::cuda
