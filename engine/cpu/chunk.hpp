// Simulates one chunk on the CPU, by passing its tiles through the stages (stages.hpp).
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "engine/cpu/stages.hpp"
#include "engine/devices/task.hpp"

namespace optmc::cpu {

// In the order that ChunkTotals defines.
template <class Scalar>
double tree_sum(const std::array<Scalar, lanes>& by_lane) {
    std::array<double, lanes> sums{};
    std::ranges::copy(by_lane, sums.begin());
    for (int half = lanes / 2; half > 0; half /= 2) {
        for (int lane = 0; lane < half; ++lane) sums[lane] += sums[lane + half];
    }
    return sums[0];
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
