// Shows how a run of over a second is going: a bar on a terminal, a line now and then in a log.
#pragma once

#include "apps/console.hpp"
#include "optmc/settings.hpp"

namespace optmc::apps {

// For Settings::on_progress.
class ProgressReporter {
public:
    explicit ProgressReporter(Console& console) : console_(&console) {}

    // Returns false once a signal has asked for a stop.
    bool operator()(const Progress& progress);

private:
    Console* console_;
    double next_seconds_ = 1;
};

}  // namespace optmc::apps
