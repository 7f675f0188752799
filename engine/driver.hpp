// Runs a job in rounds, on all ranks together.
#pragma once

#include "engine/job.hpp"
#include "engine/team.hpp"
#include "optmc/ranks.hpp"
#include "optmc/result.hpp"
#include "optmc/risk.hpp"

namespace optmc {

// Collective. Leaves the description of the hardware in the result's `run` to the caller.
BatchResult run_job(const Job& job, Ranks& ranks, Team& team);

// The same for a job that has a book.
RiskResult run_risk(const Job& job, Ranks& ranks, Team& team);

}  // namespace optmc
