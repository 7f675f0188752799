// The account of a job that takes several runs.
#pragma once

#include "optmc/result.hpp"

namespace optmc {

// The times and the counts of both, and the hardware of the later, unless only the earlier had
// GPUs.
RunInfo added(const RunInfo& earlier, RunInfo run);

}  // namespace optmc
