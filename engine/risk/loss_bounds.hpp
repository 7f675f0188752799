// Builds a book's ceilings, from one group of evenly spaced moves.
#pragma once

#include <vector>

#include "engine/cpu/stages.hpp"
#include "pricing/risk/loss_bound.hpp"

namespace optmc {

// For simulated moves in double precision; underlying by underlying.
std::vector<LossBound> loss_bounds_of(const RiskPlan& plan, const cpu::Stages& stages,
                                      cpu::Threads threads = {});

}  // namespace optmc
