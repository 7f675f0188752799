// Runs a program on one group of paths that are the same in every job, and cost no drawing.
#pragma once

#include <vector>

#include "engine/cpu/stages.hpp"
#include "pricing/adjoint/pilot.hpp"

namespace optmc::cpu {

// Returns their outcomes. They show a contract's rough size, and are not a fair sample.
std::vector<double> probe_outcomes(const Stages& stages, const PathProgram& path);

// A Pilot, on those same paths.
void probe_tallies(const Stages& stages, const PathProgram& path, double stretch,
                   const adjoint::SeeTally& see);

}  // namespace optmc::cpu
