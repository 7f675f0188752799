// What standard error is told about a run: how it is going, and how it ended.
#include "apps/progress.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <string>

#include "apps/signals.hpp"
#include "io/text/figures.hpp"
#include "io/text/text.hpp"

namespace optmc::apps {
namespace {

std::string summary(const Progress& progress) {
    if (!progress.awaited.empty()) {
        return fmt::format("waiting for {}; gives up in {}", progress.awaited,
                           io::duration(std::ceil(progress.seconds_left)));
    }
    std::string line = fmt::format(
        "{:4.1f}%  {} paths/s  {} left", std::floor(1000 * progress.share_done) / 10,
        io::abbreviated(progress.paths_per_second), io::duration(std::ceil(progress.seconds_left)));
    if (progress.price) line += "  price " + io::with_error(*progress.price, progress.std_error);
    return line;
}

std::string bar(double share) {
    constexpr int width = 12;
    const auto filled = static_cast<std::size_t>(std::clamp(share, 0.0, 1.0) * width);
    return fmt::format("[{:-<{}}]", std::string(filled, '#'), width);
}

}  // namespace

bool ProgressReporter::operator()(const Progress& progress) {
    if (progress.seconds >= next_seconds_) {
        if (Console::is_live()) {
            console_->status(fmt::format("{} {}", bar(progress.share_done), summary(progress)));
        } else {
            console_->note(summary(progress));
            // Lines come often at first, to show that the run is alive, and then once a minute.
            next_seconds_ = progress.seconds + std::min(progress.seconds, 60.0);
        }
    }
    return !stop_requested();
}

void report_run(const RunInfo& run, const Settings& settings, Console& console) {
    console.clear_status();
    const std::string checkpoint = io::in_quotes(settings.checkpoint.string());
    if (run.resumed_paths > 0) {
        console.note(
            fmt::format("resumed {} from {}", io::counted(run.resumed_paths, "path"), checkpoint));
    }
    if (run.ending != Ending::finished) {
        console.note(
            fmt::format("stopped {}, so the result is partial; {}",
                        run.ending == Ending::time_limit ? "at the time limit" : "by a signal",
                        settings.checkpoint.empty() ? "with --checkpoint FILE a run can be resumed"
                        : run.unsaved               ? "it could not be saved to " + checkpoint
                                      : "the same command resumes it from " + checkpoint));
    }
    console.detail(fmt::format("ran on {}", io::hardware_of(run)));
    if (run.block_size && run.grid_size) {
        console.detail(fmt::format("block size {}, grid size {}", *run.block_size, *run.grid_size));
    }
    const Phases& phases = run.phases;
    console.detail(fmt::format(
        "start-up {}, simulation {}, selection {}, copies {}, communication {}{}",
        io::duration(run.startup_seconds), io::duration(phases.simulation),
        io::duration(phases.selection), io::duration(phases.copies),
        io::duration(phases.communication),
        phases.gpu_events ? ", by CUDA events " + io::duration(*phases.gpu_events) : ""));
    if (run.kernels_compiled > 0) {
        console.detail(fmt::format("compiled {} in {}", io::counted(run.kernels_compiled, "kernel"),
                                   io::duration(run.compile_seconds)));
    }
    if (run.ranks > 1) {
        console.detail(fmt::format(
            "simulation per rank: min {}, mean {}, max {}", io::duration(run.rank_seconds.min),
            io::duration(run.rank_seconds.mean), io::duration(run.rank_seconds.max)));
    }
    console.detail(fmt::format("retries after a self-check {}, reruns for a tail {}", run.retries,
                               run.replays));
}

}  // namespace optmc::apps
