// Shows how a run of over a second is going.
#include "apps/progress.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <string>

#include "apps/figures.hpp"
#include "apps/signals.hpp"

namespace optmc::apps {
namespace {

std::string summary(const Progress& progress) {
    std::string line = fmt::format(
        "{:4.1f}%  {} paths/s  {} left", std::floor(1000 * progress.share_done) / 10,
        abbreviated(progress.paths_per_second), duration(std::ceil(progress.seconds_left)));
    if (progress.price) {
        line += "  price " + with_error(*progress.price, progress.std_error);
    }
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
            // Often at first, to show that the run is alive, and then once a minute.
            next_seconds_ = progress.seconds + std::min(progress.seconds, 60.0);
        }
    }
    return !stop_requested();
}

}  // namespace optmc::apps
