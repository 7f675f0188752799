// Narrows open brackets on the GPU, after a launch that has kept every score. That spares the run
// a pilot, which would take as long as one chunk however few paths it had.
#include "engine/cuda/runtime.hpp"
#include "engine/cuda/warp_tally.cuh"

namespace optmc::cuda {
namespace {

constexpr int ranking_warps = 32;  // in a block, as is the next
constexpr int counting_warps = 8;
constexpr int scores_a_warp = 4 * group_paths;

using SampleRanks = std::array<QuantileRanks, max_confidence_levels>;

// The sample is a position's first scores. Each warp finds the ranks of one of them, and makes it
// an end of the brackets that want those ranks.
__global__ __launch_bounds__(ranking_warps* lanes) void choose_brackets(
    const __grid_constant__ TransferBlock transfer, KeptScores all,
    const __grid_constant__ SampleRanks ranks) {
    const double* sample = all.scores + blockIdx.y * all.capacity;
    const double own = sample[blockIdx.x * ranking_warps + threadIdx.x / lanes];
    int below = 0;
    int up_to = 0;
    for (int i = lane(); i < bracket_sample; i += lanes) {
        below += sample[i] < own ? 1 : 0;
        up_to += sample[i] <= own ? 1 : 0;
    }
    const Pair<double> counts{warp_sum(below), warp_sum(up_to)};
    if (lane() >= transfer.levels) return;
    const auto has = [&](double rank) { return counts.first < rank && rank <= counts.second; };
    Bracket& bracket = transfer.brackets[blockIdx.y * transfer.levels + lane()];
    if (has(ranks[lane()].lower)) bracket.low = own;
    if (has(ranks[lane()].upper)) bracket.high = own;
}

// Tallies the scores as the simulating kernel would have, had it known the brackets.
__global__ __launch_bounds__(counting_warps* lanes) void tally_again(
    const __grid_constant__ TransferBlock transfer, KeptScores all,
    const __grid_constant__ KeptScores kept) {
    __shared__ std::array<WarpTally<double>::Shared, counting_warps> shared;
    const unsigned warp = threadIdx.x / lanes;
    const std::uint64_t first = std::uint64_t{blockIdx.x * counting_warps + warp} * scores_a_warp;
    const double* scores = all.scores + blockIdx.y * all.capacity;
    const double side = transfer.subjects[blockIdx.y].grid.side;
    WarpTally<double> tally(shared[warp], transfer, kept, blockIdx.y);
    for (int turn = 0; turn < scores_a_warp; turn += group_paths) {
        for (int i = lane(); i < group_paths; i += lanes) {
            if (first + turn + i < all.capacity) tally.see(side * scores[first + turn + i]);
        }
        tally.end_turn(turn + group_paths == scores_a_warp);
    }
    tally.hand_in(false);
}

}  // namespace

void launch_narrowing(const Task& task, TransferBlock transfer, KeptScores all, KeptScores kept,
                      cudaStream_t stream) {
    SampleRanks ranks{};
    std::ranges::copy(task.sample_ranks, ranks.begin());
    const auto positions = static_cast<unsigned>(task.subjects.size());
    choose_brackets<<<dim3(bracket_sample / ranking_warps, positions), ranking_warps * lanes, 0,
                      stream>>>(transfer, all, ranks);
    check(cudaGetLastError(), "the launch of choose_brackets");

    transfer.channels.outputs = 0;  // their sums are in already
    const auto blocks =
        static_cast<unsigned>((all.capacity - 1) / (counting_warps * scores_a_warp) + 1);
    tally_again<<<dim3(blocks, positions), counting_warps * lanes, 0, stream>>>(transfer, all,
                                                                                kept);
    check(cudaGetLastError(), "the launch of tally_again");
}

}  // namespace optmc::cuda
