// Runs the regression of pricing/exercise/ on the GPU. The whole walk backwards is one kernel,
// whose blocks wait for each other once at each decision and then all solve its equations.
#include <cooperative_groups.h>

#include <algorithm>

#include "engine/cuda/warp_tally.cuh"
#include "pricing/exercise/backward_walk.hpp"

namespace optmc::cuda {
namespace {

constexpr std::size_t own_shared_bytes = 1 << 10;  // that the kernels declare
constexpr std::size_t most_shared_scratch = (48 << 10) - own_shared_bytes;
constexpr int team_threads = 4 * group_paths;

using Tile = std::array<double, 8>;

// The Dots of four rows with two. This is the branch of their tree that adds up the parts `First`,
// `First + Step` and so on.
template <int First, int Step>
__device__ __forceinline__ Tile tile_of(const std::array<const double*, 4>& a,
                                        const std::array<const double*, 2>& b) {
    Tile tile{};
    if constexpr (Step < Dot::parts) {
        tile = tile_of<First, 2 * Step>(a, b);
        const Tile other = tile_of<First + Step, 2 * Step>(a, b);
        for (int n = 0; n < 8; ++n) tile[n] += other[n];
    } else {
#pragma unroll 2
        for (int path = First; path < group_paths; path += Step) {
            for (int n = 0; n < 8; ++n) tile[n] += a[n / 2][path] * b[n % 2][path];
        }
    }
    return tile;
}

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

    // Among many rows, a thread takes the products of a few rows with two that are far apart, and
    // so loads less often than it multiplies. Neighbours take neighbouring rows.
    static __device__ void add_products(int count, const double* rows, double* to, int size) {
        constexpr int tall = 4;
        if (count <= lanes) return add_products_by_dots<OneBlock>(count, rows, to, size);
        const auto row = [&](int i) {
            return rows + optmc::min(i, count - 1) * Regression::stride;
        };
        const int bands = (count + tall - 1) / tall;
        __syncthreads();
        int turn = 0;
        for (int band = 0; band < bands; ++band) {
            for (int first = band * tall; first < count; first += 2 * lanes) {
                if (turn++ % (team_threads / lanes) != thread() / lanes) continue;
                const int j = first + lane();
                const Tile tile = tile_of<0, 1>({row(band * tall), row(band * tall + 1),
                                                 row(band * tall + 2), row(band * tall + 3)},
                                                {row(j), row(j + lanes)});
                for (int n = 0; n < 2 * tall; ++n) {
                    const int i = band * tall + n / 2;
                    const int column = j + n % 2 * lanes;
                    if (i <= column && column < count) to[i * size + column] += tile[n];
                }
            }
        }
        __syncthreads();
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

// The scratch that shared memory has no room for, block by block.
struct Overflow {
    double* scratch = nullptr;
    bool has_table = false;
};

// Two kernels of each kind, as the compiler makes better code if it knows that all is shared.
template <bool IsShared>
__device__ TeamScratch own_scratch(const Regression& job, const Overflow& overflow) {
    extern __shared__ double shared_scratch[];
    double* const own =
        IsShared ? shared_scratch : overflow.scratch + std::size_t{blockIdx.x} * job.scratch_size();
    return {!IsShared && overflow.has_table ? own : shared_scratch, own + job.table_size()};
}

template <bool IsShared>
__global__ __launch_bounds__(team_threads) void factor_equations(
    const __grid_constant__ Regression job, Overflow scratch) {
    const NormalEquations<OneBlock> equations(job, own_scratch<IsShared>(job, scratch));
    for (int i = blockIdx.x; i < path_kinds * job.decisions; i += gridDim.x)
        equations.prepare(i / path_kinds, i % path_kinds);
}

template <bool IsShared>
__global__ __launch_bounds__(team_threads) void walk_backwards(
    const __grid_constant__ Regression job, Overflow scratch) {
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
void launch_both(Regression job, int most_blocks, Overflow scratch, cudaStream_t stream) {
    const int in_shared = IsShared ? job.scratch_size() : scratch.has_table ? 0 : job.table_size();
    const int shared = in_shared * static_cast<int>(sizeof(double));
    for (const auto kernel : {factor_equations<IsShared>, walk_backwards<IsShared>}) {
        if (!IsShared)
            OPTMC_CUDA(
                cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, shared));
    }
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
    if (bytes <= most_shared_scratch) return launch_both<true>(job, blocks, {}, stream);
    int most_shared = 0;
    OPTMC_CUDA(
        cudaDeviceGetAttribute(&most_shared, cudaDevAttrMaxSharedMemoryPerBlockOptin, gpu.number));
    const bool table_fits = job.table_size() * sizeof(double) + own_shared_bytes <=
                            static_cast<std::size_t>(most_shared);
    launch_both<false>(job, blocks,
                       {reinterpret_cast<double*>(scratch.reserve(bytes * blocks)), !table_fits},
                       stream);
}

}  // namespace optmc::cuda
