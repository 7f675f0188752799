// Simulates one chunk on the CPU, by passing its tiles through the stages (stages.hpp).
#pragma once

#include <cstdint>
#include <vector>

#include "engine/cpu/stages.hpp"
#include "engine/devices/task.hpp"

namespace optmc::cpu {

// Positions share their random numbers, so this many are simulated from each tile of normals.
inline constexpr std::uint64_t positions_per_pass = 16;

// Adds one chunk's results to the delivery. The task has at most positions_per_pass positions.
void simulate_chunk(const Stages& stages, const Task& task, std::uint64_t chunk,
                    Delivery& delivery);

// Recomputes the totals of the task's witness chunk, for the self-check.
ChunkTotals witness_totals(const Stages& stages, const Task& task, const Witness& witness);

// Appends the simulated payoffs of a chunk of the task's only position.
void append_payoffs(const Stages& stages, const Task& task, std::uint64_t chunk,
                    std::vector<double>& payoffs);

}  // namespace optmc::cpu
