// Picks a confidence level's three order statistics from the kept scores, on the GPU.
//
// A block counts the scores into equal bins, finds the bin of each rank, and orders those bins
// alone. Where that will not do, it leaves the picks invalid, and the host selects instead.
#include <algorithm>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>

#include "engine/cuda/kernels.hpp"
#include "engine/cuda/runtime.hpp"

namespace optmc::cuda {
namespace {

constexpr int targets = 3;  // the interval's lower end, the quantile, the upper end
constexpr int quantile = 1;
constexpr int most_in_a_bin = 1024;
constexpr std::int64_t most_scores = 1 << 23;  // so that their sums in grid steps fit 64 bits

using AllRanks = std::array<QuantileRanks, max_confidence_levels>;

// A tail's sums, counted in steps of its grid.
struct Sums {
    std::int64_t count;
    std::int64_t sum;
    std::int64_t squares;

    __device__ Sums operator+(const Sums& other) const {
        return {count + other.count, sum + other.sum, squares + other.squares};
    }
};

// A thread sees no more scores than a chunk has, so its doubles stay exact.
struct Above {
    int count = 0;
    double sum = 0;
    double squares = 0;

    __device__ void add(const TailGrid& grid, double score) {
        const double term = grid.term(score);
        ++count;
        sum += term;
        squares += TailGrid::square(term);
    }

    __device__ Sums in_steps() const {
        return {count, static_cast<std::int64_t>(sum * (1 / TailGrid::term_step)),
                static_cast<std::int64_t>(squares * (1 / TailGrid::square_step))};
    }
};

struct Target {
    int index;  // among the kept scores in order, or outside them
    int bin;    // -1 or the number of bins, if outside
    int scores_before_bin;
    int filled;
    double value;
    std::array<double, most_in_a_bin> scores;
};

// Issues several loads at once, as no other block is there to hide their latency.
template <int Threads, class Visit>
__device__ void for_each_score(const double* scores, int count, Visit visit) {
    constexpr int batch = 8;
    for (int first = threadIdx.x; first < count; first += batch * Threads) {
        std::array<double, batch> loaded;
        for (int i = 0; i < batch; ++i) loaded[i] = scores[min(first + i * Threads, count - 1)];
        for (int i = 0; i < batch; ++i) {
            if (first + i * Threads < count) visit(loaded[i]);
        }
    }
}

__device__ void order_bin(Target& target) {
    for (int i = threadIdx.x; i < target.filled; i += blockDim.x) {
        const double score = target.scores[i];
        int before = target.scores_before_bin;
        for (int j = 0; j < target.filled; ++j) {
            before += target.scores[j] < score || (target.scores[j] == score && j < i) ? 1 : 0;
        }
        if (before == target.index) target.value = score;
    }
}

// Runs with a block for each position and confidence level, and a bin for each thread.
template <int Threads>
__global__ __launch_bounds__(Threads) void select_quantiles(
    const __grid_constant__ TransferBlock transfer, KeptScores kept,
    const __grid_constant__ AllRanks ranks) {
    using Scan = cub::BlockScan<int, Threads, cub::BLOCK_SCAN_WARP_SCANS>;
    using Reduce = cub::BlockReduce<Sums, Threads>;
    __shared__ typename Scan::TempStorage scan_storage;
    __shared__ typename Reduce::TempStorage reduce_storage;
    __shared__ std::array<int, Threads> bins;
    __shared__ std::array<Target, targets> wanted;

    const unsigned row = blockIdx.x;
    const PositionCounts& position = transfer.positions[row / transfer.levels];
    const TailGrid grid = transfer.subjects[row / transfer.levels].grid;
    const TailCounts& counts = transfer.tails[row];
    const double low =
        max(transfer.brackets[row].low, grid.side > 0 ? position.min() : -position.max());
    const double high =
        min(transfer.brackets[row].high, grid.side > 0 ? position.max() : -position.min());
    const double bins_per_unit = Threads / (high - low);
    if (counts.inside == 0 || counts.inside > min<std::int64_t>(kept.capacity, most_scores) ||
        !grid.is_ordinary(low) || !grid.is_ordinary(high) || !isfinite(bins_per_unit)) {
        return;
    }
    const auto count = static_cast<int>(counts.inside);
    const double* scores = kept.scores + row * kept.capacity;
    const auto bin_of = [&](double score) {
        return min(static_cast<int>((score - low) * bins_per_unit), Threads - 1);
    };

    bins[threadIdx.x] = 0;
    if (threadIdx.x < targets) {
        const QuantileRanks& level = ranks[row % transfer.levels];
        const auto paths = static_cast<std::int64_t>(position.paths);
        const std::int64_t rank = threadIdx.x == quantile  ? level.quantile
                                  : threadIdx.x < quantile ? max<std::int64_t>(level.lower, 1)
                                                           : min(level.upper, paths);
        const std::int64_t index = rank - 1 - (paths - counts.above - counts.at_high - count);
        Target& target = wanted[threadIdx.x];
        target.index = static_cast<int>(min<std::int64_t>(max<std::int64_t>(index, -1), count));
        target.bin = index < 0 ? -1 : Threads;
        target.filled = 0;
        target.value = 0;
    }
    __syncthreads();
    for_each_score<Threads>(scores, count,
                            [&](double score) { atomicAdd(&bins[bin_of(score)], 1); });
    __syncthreads();

    const int own = bins[threadIdx.x];
    int before = 0;
    Scan(scan_storage).ExclusiveSum(own, before);
    bool too_full = false;
    for (Target& target : wanted) {
        if (target.index < before || target.index >= before + own) continue;
        target.bin = threadIdx.x;
        target.scores_before_bin = before;
        too_full = own > most_in_a_bin;
    }
    if (__syncthreads_or(too_full)) return;

    Above above;
    const std::array<int, targets> chosen{wanted[0].bin, wanted[1].bin, wanted[2].bin};
    for_each_score<Threads>(scores, count, [&](double score) {
        const int bin = bin_of(score);
        if (bin > chosen[quantile]) above.add(grid, score);
        if (bin != chosen[0] && bin != chosen[1] && bin != chosen[2]) return;
        for (int i = 0; i < targets; ++i) {
            if (bin == chosen[i]) wanted[i].scores[atomicAdd(&wanted[i].filled, 1)] = score;
        }
    });
    __syncthreads();
    for (Target& target : wanted) order_bin(target);
    __syncthreads();

    const Target& middle = wanted[quantile];
    for (int i = threadIdx.x; i < middle.filled; i += Threads) {
        if (middle.scores[i] > middle.value) above.add(grid, middle.scores[i]);
    }
    const Sums total = Reduce(reduce_storage).Sum(above.in_steps());
    if (threadIdx.x != 0) return;
    transfer.picks[row] = {.valid = 1,
                           .values = {wanted[0].value, wanted[1].value, wanted[2].value},
                           .count = total.count,
                           .sum = total.sum,
                           .squares = total.squares};
}

}  // namespace

void launch_selection(const Task& task, const TransferBlock& transfer, KeptScores kept,
                      cudaStream_t stream) {
    AllRanks ranks{};
    std::ranges::copy(task.final_ranks, ranks.begin());
    const auto blocks = static_cast<unsigned>(task.subjects.size() * task.levels);
    if (kept.capacity > 8192) {
        select_quantiles<1024><<<blocks, 1024, 0, stream>>>(transfer, kept, ranks);
    } else {
        select_quantiles<128><<<blocks, 128, 0, stream>>>(transfer, kept, ranks);
    }
    check(cudaGetLastError(), "the launch of select_quantiles");
}

}  // namespace optmc::cuda
