// Runs risk's two passes: the first finds the tails, and the second what each contract adds to
// them.
#pragma once

#include "engine/problems/risk_problem.hpp"
#include "engine/run/driver.hpp"

namespace optmc {

// Collective. Throws RunError if the two passes disagree.
RiskResult run_risk(const RiskProblem& problem, const Job& job, Checkpoint& checkpoint,
                    Ranks& ranks, DeviceGroup& devices);

}  // namespace optmc
