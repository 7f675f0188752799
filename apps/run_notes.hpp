// What standard error is told about a run that has ended.
#pragma once

#include "apps/console.hpp"
#include "optmc/result.hpp"
#include "optmc/settings.hpp"

namespace optmc::apps {

// Why it stopped early and how to go on; if verbose, also where its time went.
void report_run(const RunInfo& run, const Settings& settings, Console& console);

}  // namespace optmc::apps
