// What standard error is told about a run: how it is going, and how it ended.
#pragma once

#include "apps/console.hpp"
#include "optmc/result.hpp"
#include "optmc/settings.hpp"

namespace optmc::apps {

// A callback for Settings::on_progress. After the first second it shows a bar on a terminal, or a
// line now and then in a log.
class ProgressReporter {
public:
    explicit ProgressReporter(Console& console) : console_(&console) {}

    // Returns false once a signal has asked for a stop.
    bool operator()(const Progress& progress);

private:
    Console* console_;
    double next_seconds_ = 1;
};

// Says why a run stopped early and how to resume it. If verbose, it also says where the time went.
void report_run(const RunInfo& run, const Settings& settings, Console& console);

}  // namespace optmc::apps
