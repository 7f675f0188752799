// Runs a job in rounds, on all ranks together.
#pragma once

#include "engine/devices/device_group.hpp"
#include "engine/problems/job.hpp"
#include "optmc/ranks.hpp"
#include "optmc/result.hpp"
#include "optmc/risk.hpp"

namespace optmc {

// Collective. Leaves the description of the hardware in the result's `run` to the caller.
BatchResult run_job(const Job& job, Ranks& ranks, DeviceGroup& devices);

// The same for a job that has a book.
RiskResult run_risk(const Job& job, Ranks& ranks, DeviceGroup& devices);

}  // namespace optmc
