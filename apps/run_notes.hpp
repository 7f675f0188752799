// What standard error is told about a run that has ended.
#pragma once

#include "apps/command.hpp"
#include "apps/console.hpp"
#include "optmc/result.hpp"
#include "optmc/settings.hpp"

namespace optmc::apps {

// Why it stopped early and how to go on; if verbose, also where its time went.
void report_run(const RunInfo& run, const Settings& settings, Console& console);

// A run that stopped and could not be saved has failed: a script must not take it for resumable.
ExitCode exit_code_of(const RunInfo& run, bool complete);

}  // namespace optmc::apps
