// The account of a job that takes several runs.
#pragma once

#include "optmc/result.hpp"

namespace optmc {

// The hardware of the later run, with the times and the counts of both.
RunInfo added(const RunInfo& earlier, RunInfo run);

}  // namespace optmc
