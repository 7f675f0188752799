// Runs a job of prices: its paths, and then any sensitivities and dual bounds.
#pragma once

#include "engine/run/driver.hpp"

namespace optmc {

// It is collective.
BatchResult run_job(const Job& job, Checkpoint& checkpoint, Ranks& ranks, DeviceGroup& devices);

}  // namespace optmc
