#include "engine/devices/self_check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <cmath>

namespace optmc {
namespace {

bool is_spoilt(const Moments& moments) {
    return moments.sum.limbs[ExactSum::spoilt] != 0 || moments.squares.limbs[ExactSum::spoilt] != 0;
}

// Checks that the mean lies between the extremes, and that the root mean square lies between the
// size of the mean and the size of the farther extreme.
bool moments_in_order(const Moments& moments, double paths, double low, double high) {
    const double mean = moments.sum.value() / paths;
    const double root_mean_square = std::sqrt(moments.squares.value() / paths);
    const double farthest = std::max(std::abs(low), std::abs(high));
    const double slack = farthest * 0x1p-12 + 0x1p-60;  // covers sums in single precision
    return low - slack <= mean && mean <= high + slack &&
           std::abs(mean) <= root_mean_square + slack && root_mean_square <= farthest + slack;
}

bool tail_in_order(const TailCounts& counts, const std::vector<double>& kept,
                   const Bracket& bracket, std::int64_t paths) {
    const auto inside = [&](double score) { return place_of(score, bracket) == Place::inside; };
    const auto finite = [](double score) { return std::isfinite(score); };
    const auto [fewest, most] =
        std::minmax({counts.at_low, counts.inside, counts.at_high, counts.above});
    return fewest >= 0 && most <= paths &&
           counts.at_low + counts.inside + counts.at_high + counts.above <= paths &&
           !is_spoilt(counts.beyond) && std::ssize(kept) <= counts.inside &&
           std::ranges::all_of(kept, inside) && std::ranges::all_of(kept, finite);
}

// A GPU's single-precision payoff differs from the CPU's by at most 2^-10 of its distance from the
// shift, plus 2^-12 of the forward or the strike. Means and root mean squares obey the same bound.
bool close_in_single(double paths, Pair<double> delivered, Pair<double> recomputed) {
    const double size = std::sqrt(recomputed.second / paths);
    const double bound = size * 0x1p-10 + 0x1p-12;
    return std::abs(delivered.first - recomputed.first) / paths <= bound &&
           std::abs(std::sqrt(delivered.second / paths) - size) <= bound;
}

std::string check_row(const Task& task, const Tallies& tallies, std::size_t row) {
    const auto paths = static_cast<std::int64_t>(task.paths());
    if (tallies.paths[row] != paths) {
        return fmt::format("it counted {} paths of {}", tallies.paths[row], paths);
    }
    const double low = tallies.min[row];
    const double high = tallies.max[row];
    const auto moments =
        std::span(tallies.moments).subspan(row * tallies.channels, tallies.channels);
    if (!std::isfinite(low) || !std::isfinite(high) || std::ranges::any_of(moments, is_spoilt)) {
        return "a statistic is not finite";
    }
    const double shift = task.subjects[row].shifts[0];
    if (low < task.subjects[row].grid.floor || low > high ||
        !moments_in_order(moments[0], static_cast<double>(paths), low - shift, high - shift)) {
        return "the minimum, mean and maximum are out of order";
    }
    for (std::size_t i = row * task.levels; i < (row + 1) * task.levels; ++i) {
        if (!tail_in_order(tallies.tails[i], tallies.kept[i], task.brackets[i], paths)) {
            return "a tail's counts or values are impossible";
        }
    }
    return {};
}

}  // namespace

std::string check_tallies(const Task& task, const Tallies& tallies) {
    std::atomic<std::size_t> suspect = 0;
    task.threads.for_each(task.subjects.size(), [&](std::size_t row) {
        if (!check_row(task, tallies, row).empty()) suspect = row;
    });
    return check_row(task, tallies, suspect);
}

std::string check_accounts(const Task& task, const Delivery& delivery) {
    if (std::string fault = check_tallies(task, delivery.tallies); !fault.empty()) return fault;
    const std::uint64_t chunks = task.chunks.size();
    if (delivery.chunk_checksum != task.subjects.size() * (chunks * (chunks + 1) / 2)) {
        return "a chunk was skipped or done twice";
    }
    return {};
}

std::string check_witness(const Task& task, const Witness& witness, const ChunkTotals& delivered,
                          const ChunkTotals& recomputed, bool exact) {
    const bool agree =
        exact ? delivered.sums == recomputed.sums && delivered.squares == recomputed.squares
              : close_in_single(task.layout.paths_in(witness.chunk),
                                {delivered.sums[0], delivered.squares[0]},
                                {recomputed.sums[0], recomputed.squares[0]});
    if (agree) return {};
    return fmt::format("its totals for chunk {} differ from those recomputed on the CPU",
                       witness.chunk);
}

std::string check_everything(const Task& task, Tallies& delivered, Tallies& recomputed,
                             bool exact) {
    bool agree = true;
    if (exact) {
        for (Tallies* tallies : {&delivered, &recomputed}) {
            for (std::vector<double>& scores : tallies->kept) std::ranges::sort(scores);
            for (std::size_t i = 0; i < tallies->tails.size(); ++i) {
                // A backend need not count the ties at a low end of 0.
                if (task.brackets[i].low == 0) tallies->tails[i].at_low = 0;
            }
        }
        agree = delivered.min == recomputed.min && delivered.max == recomputed.max &&
                delivered.moments == recomputed.moments && delivered.tails == recomputed.tails;
        for (std::size_t i = 0; agree && i < delivered.kept.size(); ++i) {
            const bool too_many =
                delivered.tails[i].inside > static_cast<std::int64_t>(task.capacity);
            agree = too_many || delivered.kept[i] == recomputed.kept[i];
        }
    } else {
        const auto payoff_sums = [](const Tallies& tallies, std::size_t row) {
            const Moments& moments = tallies.moments[row * tallies.channels];
            return Pair<double>{moments.sum.value(), moments.squares.value()};
        };
        for (std::size_t row = 0; agree && row < delivered.size(); ++row) {
            agree = close_in_single(static_cast<double>(task.paths()), payoff_sums(delivered, row),
                                    payoff_sums(recomputed, row));
        }
    }
    if (agree) return {};
    return fmt::format("its results for chunks {} to {} differ from those recomputed on the CPU",
                       task.chunks.first, task.chunks.end - 1);
}

}  // namespace optmc
