// Runs a program on one group of paths that are the same in every job, and cost no drawing.
#pragma once

#include <vector>

#include "engine/cpu/stages.hpp"

namespace optmc::cpu {

// Returns their outcomes. They show a contract's rough size, and are not a fair sample.
std::vector<double> probe_outcomes(const Stages& stages, const PathProgram& path);

}  // namespace optmc::cpu
