// What standard error is told about a run that has ended.
#include "apps/run_notes.hpp"

#include <fmt/format.h>

#include "apps/figures.hpp"
#include "io/text/text.hpp"

namespace optmc::apps {

void report_run(const RunInfo& run, const Settings& settings, Console& console) {
    console.clear_status();
    const std::string checkpoint = io::in_quotes(settings.checkpoint.string());
    if (run.resumed_paths > 0) {
        console.note(
            fmt::format("resumed {} from {}", counted(run.resumed_paths, "path"), checkpoint));
    }
    if (run.ending != Ending::finished) {
        console.note(
            fmt::format("stopped {}, so the result is partial; {}",
                        run.ending == Ending::time_limit ? "at the time limit" : "by a signal",
                        settings.checkpoint.empty() ? "with --checkpoint FILE a run can be resumed"
                        : run.unsaved               ? "it could not be saved to " + checkpoint
                                      : "the same command resumes it from " + checkpoint));
    }
    console.detail(fmt::format("ran on {}", hardware_of(run)));
    if (run.block_size && run.grid_size) {
        console.detail(fmt::format("block size {}, grid size {}", *run.block_size, *run.grid_size));
    }
    const Phases& phases = run.phases;
    console.detail(fmt::format(
        "start-up {}, simulation {}, selection {}, copies {}, communication {}{}",
        duration(run.startup_seconds), duration(phases.simulation), duration(phases.selection),
        duration(phases.copies), duration(phases.communication),
        phases.gpu_events ? ", by CUDA events " + duration(*phases.gpu_events) : ""));
    if (run.ranks > 1) {
        console.detail(fmt::format("simulation per rank: min {}, mean {}, max {}",
                                   duration(run.rank_seconds.min), duration(run.rank_seconds.mean),
                                   duration(run.rank_seconds.max)));
    }
    console.detail(fmt::format("retries after a self-check {}, replays for a tail {}", run.retries,
                               run.replays));
}

ExitCode exit_code_of(const RunInfo& run, bool complete) {
    if (run.unsaved && run.ending != Ending::finished) {
        return ExitCode::failed;
    }
    return complete ? ExitCode::done : ExitCode::partial;
}

}  // namespace optmc::apps
