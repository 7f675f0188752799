// Runs a reverse pass on the CPU's threads.
#pragma once

#include "engine/cpu/stages.hpp"
#include "engine/devices/reverse_task.hpp"

namespace optmc::cpu {

// Adds to the task's sums.
void run_reverse(const Stages& stages, const ReverseTask& task, std::span<std::int64_t> sums);

}  // namespace optmc::cpu
