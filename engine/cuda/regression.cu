// Runs the regression of pricing/exercise/ on the GPU. The whole walk backwards is one kernel,
// whose blocks wait for each other once at each decision and then all solve its equations.
#include <cooperative_groups.h>

#include <algorithm>

#include "engine/cuda/lane_memory.cuh"
#include "engine/cuda/warp_tally.cuh"
#include "pricing/exercise/backward_walk.hpp"

namespace optmc::cuda {
namespace {

constexpr std::size_t own_shared_bytes =
    1280;  // that a block's kernel declares, or the driver takes
constexpr int most_team_threads = 4 * group_paths;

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
#pragma unroll 4
        for (int path = First; path < group_paths; path += Step) {
            for (int n = 0; n < 8; ++n) tile[n] += a[n / 2][path] * b[n % 2][path];
        }
    }
    return tile;
}

// A Team (group_table.hpp) of one block.
struct OneBlock {
    static __device__ int slot(int path) { return slot_of(path); }
    static __device__ int threads() { return static_cast<int>(blockDim.x); }
    static __device__ int thread() { return static_cast<int>(threadIdx.x); }

    // Calls work(i, part) for each i, on `Parts` neighbouring threads.
    template <int Parts, class Work>
    static __device__ void spread(int count, Work work) {
        __syncthreads();
        for (int i = thread() / Parts; i < count; i += threads() / Parts) work(i, thread() % Parts);
        __syncthreads();
    }

    template <class Work>
    static __device__ void each(int count, Work work) {
        spread<1>(count, [&](int i, int /*part*/) { work(i); });
    }

    // Among many rows, a warp takes a whole one, and so sets out on fewer.
    template <class WorkOf>
    static __device__ void rows(int count, WorkOf work_of) {
        if (count * group_paths <= threads())
            return spread<group_paths>(count, [&](int i, int path) { work_of(i)(path); });
        spread<lanes>(count, [&](int i, int first) {
            const auto work = work_of(i);
#pragma unroll
            for (int path = 0; path < group_paths; path += lanes) work(first + path);
        });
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
        if (count <= lanes / 2) return add_products_by_dots<OneBlock>(count, rows, to, size);
        const auto row = [&](int i) {
            return rows + optmc::min(i, count - 1) * Regression::stride;
        };
        const auto tiles_from = [&](int first_row) { return (count - first_row + 1) / 2; };
        int tiles = 0;
        for (int first = 0; first < count; first += tall) tiles += tiles_from(first);
        __syncthreads();
        for (int done = 0; done < tiles; done += threads()) {
            int tile = done + thread();
            int first = 0;
            for (; first < count && tile >= tiles_from(first); first += tall)
                tile -= tiles_from(first);
            __syncwarp();
            if (first >= count) continue;
            const Pair<int> columns{first + tile, first + tile + tiles_from(first)};
            const Tile found =
                tile_of<0, 1>({row(first), row(first + 1), row(first + 2), row(first + 3)},
                              {row(columns.first), row(columns.second)});
            for (int n = 0; n < 2 * tall; ++n) {
                const int i = first + n / 2;
                const int j = n % 2 == 0 ? columns.first : columns.second;
                if (i <= j && j < count) to[i * size + j] += found[n];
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
        __shared__ std::array<Pair<double>, most_team_threads / lanes> by_warp;
        Pair<double> range{infinity, -infinity};
        const auto widen = [&](const Pair<double>& other) {
            range = {optmc::min(other.first, range.first), optmc::max(other.second, range.second)};
        };
#pragma unroll 8
        for (int group = thread() / group_paths; group < groups; group += threads() / group_paths) {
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
        for (int warp = 0; warp < threads() / lanes; ++warp) widen(by_warp[warp]);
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
__global__ __launch_bounds__(most_team_threads) void factor_equations(
    const __grid_constant__ Regression job, Overflow scratch) {
    const NormalEquations<OneBlock> equations(job, own_scratch<IsShared>(job, scratch));
    for (int i = blockIdx.x; i < path_kinds * job.decisions; i += gridDim.x)
        equations.prepare(i / path_kinds, i % path_kinds);
}

template <bool IsShared>
__global__ __launch_bounds__(most_team_threads) void walk_backwards(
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

// The blocks all fit at once, so none waits for another to end. Two on a multiprocessor have half
// the threads each.
template <bool IsShared>
void launch_both(Regression job, const GpuInfo& gpu, int most_shared, int blocks_each,
                 Overflow scratch, cudaStream_t stream) {
    const int most_blocks = blocks_each * static_cast<int>(gpu.multiprocessors);
    const int threads = most_team_threads / blocks_each;
    const int in_shared = IsShared ? job.scratch_size() : scratch.has_table ? 0 : job.table_size();
    const int shared = in_shared * static_cast<int>(sizeof(double));
    // The limit is the whole process's: it must also do for the job that another thread launches.
    for (const auto kernel : {factor_equations<IsShared>, walk_backwards<IsShared>}) {
        OPTMC_CUDA(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                        most_shared - static_cast<int>(own_shared_bytes)));
    }
    factor_equations<IsShared>
        <<<std::min(path_kinds * job.decisions, most_blocks), threads, shared, stream>>>(job,
                                                                                         scratch);
    check(cudaGetLastError(), "the launch of factor_equations");
    std::array<void*, 2> arguments{&job, &scratch};
    OPTMC_CUDA(cudaLaunchCooperativeKernel(walk_backwards<IsShared>,
                                           std::min(job.groups, most_blocks), threads,
                                           arguments.data(), shared, stream));
}

}  // namespace

void launch_regression(const Regression& job, const GpuInfo& gpu, DeviceBuffer& scratch,
                       cudaStream_t stream) {
    int most_shared = 0;
    OPTMC_CUDA(
        cudaDeviceGetAttribute(&most_shared, cudaDevAttrMaxSharedMemoryPerBlockOptin, gpu.number));
    const auto blocks_that_fit = [&](int numbers) {
        return most_shared / (numbers * sizeof(double) + own_shared_bytes);
    };
    if (const std::size_t fit = blocks_that_fit(job.scratch_size()); fit > 0) {
        const bool takes_two = fit > 1 && job.groups > static_cast<int>(gpu.multiprocessors);
        return launch_both<true>(job, gpu, most_shared, takes_two ? 2 : 1, {}, stream);
    }
    void* const room = scratch.reserve(job.scratch_size() * sizeof(double) * gpu.multiprocessors);
    launch_both<false>(job, gpu, most_shared, 1,
                       {static_cast<double*>(room), blocks_that_fit(job.table_size()) == 0},
                       stream);
}

}  // namespace optmc::cuda
