// Builds each underlying's LossBound, by revaluing its contracts at 128 evenly spaced moves.
#pragma once

#include <vector>

#include "engine/cpu/stages.hpp"
#include "engine/cpu/thread_pool.hpp"
#include "pricing/risk/loss_bound.hpp"
#include "pricing/risk/plan.hpp"

namespace optmc {

// Returns one bound per underlying. They hold only for simulated moves in double precision.
std::vector<LossBound> loss_bounds_of(const RiskPlan& plan, const cpu::Stages& stages,
                                      cpu::Threads threads = {});

}  // namespace optmc
