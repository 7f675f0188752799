// Runs risk's two passes: the first finds the tails, and the second what each contract adds to
// them.
#pragma once

#include "engine/problems/risk_problem.hpp"
#include "engine/risk/tables.hpp"
#include "engine/run/driver.hpp"

namespace optmc {

// Collective. Throws RunError if the two passes disagree. It adds the worst scenarios to `worst`.
RiskResult run_risk(const RiskProblem& problem, const Job& job, Checkpoint& checkpoint,
                    Ranks& ranks, DeviceGroup& devices, std::vector<ScenarioMoves>& worst);

}  // namespace optmc
