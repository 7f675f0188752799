#include "commands/pieces.hpp"

#include <algorithm>
#include <utility>

#include "engine/problems/books.hpp"
#include "engine/problems/job.hpp"
#include "engine/results/run_info.hpp"
#include "pricing/position/prepare.hpp"

namespace optmc::commands {

// The engine would find this fault only in its own piece, when earlier ones have been written.
Pieces::Pieces(const io::PackedPositions& options, const Settings& settings)
    : options_(&options), settings_(&settings) {
    if (settings.generator != Generator::sobol) return;
    const Estimation estimation = estimation_of(settings, newest_arithmetic);
    check_each(options.size(), {}, [&](std::size_t index) {
        require_sobol_dimensions(shape_of(options[index], estimation));
    });
}

BatchResult Pieces::next(Engine& engine) {
    const std::size_t first = std::exchange(done_, std::min(done_ + size, options_->size()));
    const std::size_t count = done_ - first;
    if (so_far_.run.ending != Ending::finished) {
        BatchResult unpriced = so_far_;
        unpriced.positions.resize(count);
        return unpriced;
    }
    Settings own = *settings_;
    own.pieces_left = static_cast<unsigned>((options_->size() - first - 1) / size + 1);
    own.on_progress = [&](const Progress& progress) {
        return goes_on(
            static_cast<double>(first) + static_cast<double>(count) * progress.share_done,
            paths_ + std::min(progress.paths, ~paths_));
    };
    BatchResult piece = engine.batch(options_->unpacked(first, count), own);

    for (const Valuation& valuation : piece.positions) paths_ += std::min(valuation.paths, ~paths_);
    for (const Diagnostic& warning : piece.diagnostics) {
        if (std::ranges::count(so_far_.diagnostics, warning.code, &Diagnostic::code) == 0)
            so_far_.diagnostics.push_back(warning);
    }
    piece.run.seconds += so_far_.run.seconds;
    piece.run.paths_per_second = static_cast<double>(paths_) / piece.run.seconds;
    so_far_.run = added(so_far_.run, piece.run);
    if (!finished() && !goes_on(static_cast<double>(done_), paths_))
        so_far_.run.ending = Ending::cancelled;
    return {.positions = std::move(piece.positions),
            .run = so_far_.run,
            .diagnostics = so_far_.diagnostics};
}

bool Pieces::goes_on(double options, std::uint64_t paths) const {
    const double share = options / static_cast<double>(options_->size());
    const double seconds = clock_.seconds();
    return !settings_->on_progress ||
           settings_->on_progress({.share_done = share,
                                   .paths = paths,
                                   .seconds = seconds,
                                   .paths_per_second = static_cast<double>(paths) / seconds,
                                   .seconds_left = share > 0 ? seconds * (1 - share) / share : 0});
}

}  // namespace optmc::commands
