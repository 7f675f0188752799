// Picks a confidence level's three order statistics from the kept scores, on the GPU.
//
// The scores are counted into equal bins, and only the bin of each rank is put in order. Where that
// will not do, it leaves the picks invalid, and the host selects instead.
#include <algorithm>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>

#include "engine/cuda/kernels.hpp"
#include "engine/cuda/runtime.hpp"
#include "engine/cuda/warp_tally.cuh"

namespace optmc::cuda {
namespace {

constexpr int targets = 3;  // the interval's lower end, the quantile, the upper end
constexpr int quantile = 1;
constexpr int wide_block = 1024;
constexpr int most_in_a_bin = wide_block;
constexpr std::uint64_t short_tail = 8192;
constexpr unsigned few_tails = 4;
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

// Each target begins at its own thread, so that short bins are ordered side by side.
template <int Threads>
__device__ void order_bin(Target& target, int first_thread) {
    for (int i = (threadIdx.x + Threads - first_thread) % Threads; i < target.filled;
         i += Threads) {
        const double score = target.scores[i];
        int before = target.scores_before_bin;
        for (int j = 0; j < target.filled; ++j) {
            before += target.scores[j] < score || (target.scores[j] == score && j < i) ? 1 : 0;
        }
        if (before == target.index) target.value = score;
    }
}

// A block's view of one position and confidence level. It has a bin for each thread.
template <int Threads>
class Selection {
    using Scan = cub::BlockScan<int, Threads, cub::BLOCK_SCAN_WARP_SCANS>;
    using Reduce = cub::BlockReduce<Sums, Threads>;

public:
    struct Shared {
        typename Scan::TempStorage scan;
        typename Reduce::TempStorage reduce;
        std::array<Target, targets> wanted;
    };

    __device__ Selection(Shared& shared, const TransferBlock& transfer, KeptScores kept,
                         unsigned row)
        : grid(transfer.subjects[row / transfer.levels].grid),
          scores(kept.scores + row * kept.capacity),
          shared_(shared),
          picks_(transfer.picks[row]) {
        const PositionCounts& position = transfer.positions[row / transfer.levels];
        const TailCounts& counts = transfer.tails[row];
        low_ = max(transfer.brackets[row].low, grid.side > 0 ? position.min() : -position.max());
        const double high =
            min(transfer.brackets[row].high, grid.side > 0 ? position.max() : -position.min());
        bins_per_unit_ = Threads / (high - low_);
        paths_ = static_cast<std::int64_t>(position.paths);
        under_ = paths_ - counts.above - counts.at_high - counts.inside;
        if (counts.inside <= min<std::int64_t>(kept.capacity, most_scores) &&
            grid.is_ordinary(low_) && grid.is_ordinary(high) && isfinite(bins_per_unit_)) {
            count = static_cast<int>(counts.inside);
        }
    }

    __device__ int bin_of(double score) const {
        return min(static_cast<int>((score - low_) * bins_per_unit_), Threads - 1);
    }

    // `own` is the count in this thread's bin. Returns false if a rank's bin is too full.
    __device__ bool find_bins(const QuantileRanks& level, int own) {
        if (threadIdx.x < targets) {
            const std::int64_t rank = threadIdx.x == quantile  ? level.quantile
                                      : threadIdx.x < quantile ? max<std::int64_t>(level.lower, 1)
                                                               : min(level.upper, paths_);
            const std::int64_t index = rank - 1 - under_;
            Target& target = shared_.wanted[threadIdx.x];
            target.index = static_cast<int>(min<std::int64_t>(max<std::int64_t>(index, -1), count));
            target.bin = index < 0 ? -1 : Threads;
            target.filled = 0;
            target.value = 0;
        }
        __syncthreads();
        int before = 0;
        Scan(shared_.scan).ExclusiveSum(own, before);
        bool too_full = false;
        for (Target& target : shared_.wanted) {
            if (target.index < before || target.index >= before + own) continue;
            target.bin = threadIdx.x;
            target.scores_before_bin = before;
            too_full = own > most_in_a_bin;
        }
        return !__syncthreads_or(too_full);
    }

    // Call it once the targets have their bins' scores. `beyond` is this thread's share of the sums
    // over the bins after the quantile's.
    __device__ void pick(Sums beyond) {
        auto& wanted = shared_.wanted;
        __syncthreads();
        for (int i = 0; i < targets; ++i) order_bin<Threads>(wanted[i], i * Threads / 4);
        __syncthreads();

        Above above;
        const Target& middle = wanted[quantile];
        for (int i = threadIdx.x; i < middle.filled; i += Threads) {
            if (middle.scores[i] > middle.value) above.add(grid, middle.scores[i]);
        }
        const Sums total = Reduce(shared_.reduce).Sum(beyond + above.in_steps());
        if (threadIdx.x != 0) return;
        picks_ = {.valid = 1,
                  .values = {wanted[0].value, wanted[1].value, wanted[2].value},
                  .count = total.count,
                  .sum = total.sum,
                  .squares = total.squares};
    }

    const TailGrid grid;
    const double* const scores;
    int count = 0;  // 0 also where bins will not do

private:
    Shared& shared_;
    Picks& picks_;
    double low_;
    double bins_per_unit_;
    std::int64_t paths_;
    std::int64_t under_;  // the scores that rank below the kept ones
};

// Runs with a block for each position and confidence level, which reads the scores twice.
template <int Threads>
__global__ __launch_bounds__(Threads) void select_quantiles(
    const __grid_constant__ TransferBlock transfer, KeptScores kept,
    const __grid_constant__ AllRanks ranks) {
    __shared__ typename Selection<Threads>::Shared shared;
    __shared__ std::array<int, Threads> bins;
    Selection<Threads> tail(shared, transfer, kept, blockIdx.x);
    if (tail.count == 0) return;

    bins[threadIdx.x] = 0;
    __syncthreads();
    for_each_score<Threads>(tail.scores, tail.count,
                            [&](double score) { atomicAdd(&bins[tail.bin_of(score)], 1); });
    __syncthreads();
    if (!tail.find_bins(ranks[blockIdx.x % transfer.levels], bins[threadIdx.x])) return;

    Above above;
    auto& wanted = shared.wanted;
    const std::array<int, targets> chosen{wanted[0].bin, wanted[1].bin, wanted[2].bin};
    for_each_score<Threads>(tail.scores, tail.count, [&](double score) {
        const int bin = tail.bin_of(score);
        if (bin > chosen[quantile]) above.add(tail.grid, score);
        if (bin != chosen[0] && bin != chosen[1] && bin != chosen[2]) return;
        for (int i = 0; i < targets; ++i) {
            if (bin == chosen[i]) wanted[i].scores[atomicAdd(&wanted[i].filled, 1)] = score;
        }
    });
    tail.pick(above.in_steps());
}

// One tail's bins in the GPU's memory. Between launches, all but their scores are zeros.
struct Bins {
    struct Bin {
        Sums sums;  // far from the next bin's, as atomics on one line of the cache take turns
        std::array<double, most_in_a_bin> scores;
    };

    std::array<Bin, wide_block> each;
    unsigned finished_blocks;
};

// For a few long tails, which one block each would take long to read. A row of blocks drops a
// tail's scores into their bins, and the last of them to finish picks.
__global__ __launch_bounds__(wide_block) void select_quantiles_together(
    const __grid_constant__ TransferBlock transfer, KeptScores kept,
    const __grid_constant__ AllRanks ranks, Bins* all_bins) {
    __shared__ Selection<wide_block>::Shared shared;
    __shared__ std::array<int, wide_block> counts;
    Selection<wide_block> tail(shared, transfer, kept, blockIdx.y);
    if (tail.count == 0) return;

    Bins& bins = all_bins[blockIdx.y];
    const int own = threadIdx.x;
    for (int i = blockIdx.x * wide_block + own; i < tail.count; i += gridDim.x * wide_block) {
        const double score = tail.scores[i];
        Bins::Bin& bin = bins.each[tail.bin_of(score)];
        const std::uint64_t slot = add_atomically(bin.sums.count, 1);
        Above one;
        one.add(tail.grid, score);
        add_atomically(bin.sums.sum, one.in_steps().sum);
        add_atomically(bin.sums.squares, one.in_steps().squares);
        if (slot < most_in_a_bin) bin.scores[slot] = score;
    }
    __threadfence();
    __syncthreads();
    // The count wraps to 0 at the last block.
    const unsigned last = gridDim.x - 1;
    if (!__syncthreads_or(own == 0 && atomicInc(&bins.finished_blocks, last) == last)) return;
    __threadfence();

    Sums& sums = bins.each[own].sums;
    const Sums in_bin{__ldcg(&sums.count), __ldcg(&sums.sum), __ldcg(&sums.squares)};
    sums = {};
    counts[own] = static_cast<int>(in_bin.count);
    if (!tail.find_bins(ranks[blockIdx.y % transfer.levels], counts[own])) return;
    for (int i = 0; i < targets; ++i) {
        Target& target = shared.wanted[i];
        if (target.bin < 0 || target.bin == wide_block) continue;
        const int slot = (own + i * wide_block / 4) % wide_block;  // so that the loads overlap
        if (slot == 0) target.filled = counts[target.bin];
        if (slot < counts[target.bin])
            target.scores[slot] = __ldcg(&bins.each[target.bin].scores[slot]);
    }
    tail.pick(own > shared.wanted[quantile].bin ? in_bin : Sums{});
}

}  // namespace

void launch_selection(const Task& task, const TransferBlock& transfer, KeptScores kept,
                      DeviceBuffer& bins, cudaStream_t stream) {
    AllRanks ranks{};
    std::ranges::copy(task.final_ranks, ranks.begin());
    const auto tails = static_cast<unsigned>(task.subjects.size() * task.levels);
    if (kept.capacity <= short_tail) {
        select_quantiles<128><<<tails, 128, 0, stream>>>(transfer, kept, ranks);
    } else if (tails > few_tails) {
        select_quantiles<wide_block><<<tails, wide_block, 0, stream>>>(transfer, kept, ranks);
    } else {
        if (bins.size() < tails * sizeof(Bins)) {
            bins.reserve(tails * sizeof(Bins));
            OPTMC_CUDA(cudaMemsetAsync(bins.get(), 0, bins.size(), stream));
        }
        const auto blocks =
            static_cast<unsigned>(min<std::uint64_t>(kept.capacity / wide_block, 64));
        select_quantiles_together<<<dim3(blocks, tails), wide_block, 0, stream>>>(
            transfer, kept, ranks, reinterpret_cast<Bins*>(bins.get()));
    }
    check(cudaGetLastError(), "the launch of select_quantiles");
}

}  // namespace optmc::cuda
