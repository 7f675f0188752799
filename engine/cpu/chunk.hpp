// Simulates one chunk on the CPU, by passing its tiles through the stages (stages.hpp).
#pragma once

#include <cstdint>
#include <vector>

#include "engine/cpu/stages.hpp"
#include "engine/devices/task.hpp"

namespace optmc::cpu {

// In the order that ChunkTotals defines.
template <class Scalar>
double tree_sum(const std::array<Scalar, lanes>& by_lane) {
    static_assert(lanes == 32);
    std::array<double, lanes / 4> sums{};
    for (int lane = 0; lane < 8; ++lane) {
        sums[lane] = (double{by_lane[lane]} + by_lane[lane + 16]) +
                     (double{by_lane[lane + 8]} + by_lane[lane + 24]);
    }
    return ((sums[0] + sums[4]) + (sums[2] + sums[6])) +
           ((sums[1] + sums[5]) + (sums[3] + sums[7]));
}

// Positions share their random numbers, so this many are simulated from each tile of normals.
inline constexpr std::uint64_t positions_per_pass = 16;

// Adds one chunk's results to the delivery. The task has at most positions_per_pass positions.
void simulate_chunk(const Stages& stages, const Task& task, std::uint64_t chunk,
                    Delivery& delivery);

// Recomputes the totals of the task's witness chunk, for the self-check.
ChunkTotals witness_totals(const Stages& stages, const Task& task, const Witness& witness);

// These two walk every path of the task's only position, on the calling thread. The second returns
// what its program accumulates, which must be each channel once, path by path.
std::vector<double> payoffs_of(const Stages& stages, const Task& task);
std::vector<double> accumulated_by_path(const Stages& stages, const Task& task);

}  // namespace optmc::cpu
