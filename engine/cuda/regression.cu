// Runs the regression of pricing/exercise/ on the GPU. The whole walk backwards is one kernel,
// whose blocks wait for each other once at each decision and then all solve its equations.
#include <cooperative_groups.h>

#include <algorithm>

#include "engine/cuda/warp_tally.cuh"
#include "pricing/exercise/backward_walk.hpp"

namespace optmc::cuda {
namespace {

constexpr std::size_t most_shared_scratch = 47 << 10;  // in bytes
constexpr int team_threads = 4 * group_paths;

// A Team (group_table.hpp) of one block.
struct OneBlock {
    static __device__ int slot(int path) { return path % lanes * paths_per_lane + path / lanes; }
    static __device__ int thread() { return static_cast<int>(threadIdx.x); }

    // Calls work(i, part) for each i, on `Parts` neighbouring threads.
    template <int Parts, class Work>
    static __device__ void spread(int count, Work work) {
        __syncthreads();
        for (int i = thread() / Parts; i < count; i += team_threads / Parts)
            work(i, thread() % Parts);
        __syncthreads();
    }

    template <class Work>
    static __device__ void each(int count, Work work) {
        spread<1>(count, [&](int i, int /*part*/) { work(i); });
    }

    template <class WorkOf>
    static __device__ void rows(int count, WorkOf work_of) {
        spread<group_paths>(count, [&](int i, int path) { work_of(i)(path); });
    }

    template <class DotOf>
    static __device__ void dots(int count, DotOf dot_of) {
        spread<Dot::parts>(count, [&](int i, int part) {
            const Dot dot = dot_of(i);
            double sum = 0;
#pragma unroll
            for (int path = 0; path < group_paths; path += Dot::parts)
                sum += dot.a[path + part] * dot.b[path + part];
            const unsigned neighbours = 0xffU << (lane() - part);
            for (int half = Dot::parts / 2; half > 0; half /= 2)
                sum += __shfl_xor_sync(neighbours, sum, half);
            if (part == 0) *dot.total = (dot.starts ? 0 : *dot.total) + sum;
        });
    }

    template <class IsSecond>
    static __device__ void add_rows(int count, const double* first, double* totals,
                                    IsSecond is_second) {
        spread<group_paths>(2, [&](int which, int path) {
            double sum = 0;
#pragma unroll 8
            for (int i = 0; i < count; ++i) {
                const double term = first[i * Regression::stride + path];
                sum += is_second(i) == (which == 1) ? term : 0;
            }
            totals[which * Regression::stride + path] = sum;
        });
    }

    template <class Value>
    static __device__ Pair<double> extent(int groups, Value value) {
        __shared__ std::array<Pair<double>, team_threads / lanes> by_warp;
        Pair<double> range{infinity, -infinity};
        const auto widen = [&](const Pair<double>& other) {
            range = {optmc::min(other.first, range.first), optmc::max(other.second, range.second)};
        };
#pragma unroll 8
        for (int group = thread() / group_paths; group < groups;
             group += team_threads / group_paths) {
            const double one = value(group, thread() % group_paths);
            widen({one, one});
        }
        for (int half = lanes / 2; half > 0; half /= 2) {
            widen({__shfl_xor_sync(whole_warp, range.first, half),
                   __shfl_xor_sync(whole_warp, range.second, half)});
        }
        __syncthreads();
        if (lane() == 0) by_warp[thread() / lanes] = range;
        __syncthreads();
        for (const Pair<double>& other : by_warp) widen(other);
        return {range.first + 0.0, range.second + 0.0};
    }
};

// Two kernels of each kind, as the compiler makes better code if it knows which memory this is.
template <bool IsShared>
__device__ double* own_scratch(const Regression& job, double* all) {
    extern __shared__ double shared_scratch[];
    return IsShared ? shared_scratch : all + std::size_t{blockIdx.x} * job.scratch_size();
}

template <bool IsShared>
__global__ __launch_bounds__(team_threads) void factor_equations(
    const __grid_constant__ Regression job, double* scratch) {
    const NormalEquations<OneBlock> equations(job, own_scratch<IsShared>(job, scratch));
    for (int i = blockIdx.x; i < path_kinds * job.decisions; i += gridDim.x)
        equations.prepare(i / path_kinds, i % path_kinds);
}

template <bool IsShared>
__global__ __launch_bounds__(team_threads) void walk_backwards(
    const __grid_constant__ Regression job, double* scratch) {
    const BackwardWalk<OneBlock> walk(job, own_scratch<IsShared>(job, scratch));
    const bool has_one_group = gridDim.x == job.groups;
    for (int group = blockIdx.x; group < job.groups; group += gridDim.x) walk.begin(group);
    for (int decision = job.decisions; decision-- > 0;) {
        for (int group = blockIdx.x; group < job.groups; group += gridDim.x)
            walk.sum(decision, group);
        walk.fetch_factors(decision);
        cooperative_groups::this_grid().sync();
        const double* const coefficients = walk.solve(decision, blockIdx.x == 0);
        for (int group = blockIdx.x; group < job.groups; group += gridDim.x)
            walk.decide(decision, group, coefficients, has_one_group);
    }
}

// One block on each multiprocessor always fits, so none waits for another to end.
template <bool IsShared>
void launch_both(Regression job, int most_blocks, double* scratch, cudaStream_t stream) {
    const std::size_t shared = IsShared ? job.scratch_size() * sizeof(double) : 0;
    factor_equations<IsShared>
        <<<std::min(path_kinds * job.decisions, most_blocks), team_threads, shared, stream>>>(
            job, scratch);
    check(cudaGetLastError(), "the launch of factor_equations");
    std::array<void*, 2> arguments{&job, &scratch};
    OPTMC_CUDA(cudaLaunchCooperativeKernel(walk_backwards<IsShared>,
                                           std::min(job.groups, most_blocks), team_threads,
                                           arguments.data(), shared, stream));
}

}  // namespace

void launch_regression(const Regression& job, const GpuInfo& gpu, DeviceBuffer& scratch,
                       cudaStream_t stream) {
    const std::size_t bytes = job.scratch_size() * sizeof(double);
    const auto blocks = static_cast<int>(gpu.multiprocessors);
    if (bytes <= most_shared_scratch) return launch_both<true>(job, blocks, nullptr, stream);
    launch_both<false>(job, blocks, reinterpret_cast<double*>(scratch.reserve(bytes * blocks)),
                       stream);
}

}  // namespace optmc::cuda
