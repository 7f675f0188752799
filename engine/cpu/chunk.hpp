// Takes one chunk through the stages.
#pragma once

#include <cstdint>
#include <vector>

#include "engine/cpu/stages.hpp"

namespace optmc::cpu {

// Positions share their random numbers, so this many are simulated from each tile of normals.
inline constexpr std::uint64_t positions_per_pass = 16;

// Adds a chunk of the task, which has at most positions_per_pass positions, to the delivery.
void simulate_chunk(const Stages& stages, const Task& task, std::uint64_t chunk,
                    Delivery& delivery);

// The task's witness chunk, computed afresh.
ChunkTotals witness_totals(const Stages& stages, const Task& task, const Witness& witness);

// Appends the simulated payoffs of a chunk of the task's only position.
void append_payoffs(const Stages& stages, const Task& task, std::uint64_t chunk,
                    std::vector<double>& payoffs);

}  // namespace optmc::cpu
