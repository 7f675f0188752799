#include "engine/run/wave.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "engine/run/target.hpp"
#include "rng/math/normal.hpp"

namespace optmc {
namespace {

// Where no closed form gives a first bracket, a pilot run does, by keeping all of its scores.
constexpr std::uint64_t pilot_paths = 65'536;
// The pilot is smaller if one more round can finish the run (see restarts_after_pilot).
constexpr std::uint64_t small_pilot_paths = bracket_sample;
constexpr std::uint64_t most_scores_on_a_gpu = 1 << 26;
constexpr std::uint64_t most_growth = 16;  // the most that the paths multiply between narrowings

// Whether to discard a small pilot and run all paths in one launch, so that the GPU can select the
// quantile itself.
bool restarts_after_pilot(const Job& job) {
    return !job.settings.target_error && job.paths >= 64 * small_pilot_paths &&
           job.paths <= 1024 * small_pilot_paths;
}

// The z that a standard normal exceeds with this probability.
double upper_quantile(double share) {
    if (share <= 0) return infinity;
    if (share >= 1) return -infinity;
    return -normal_quantile(std::clamp(share, 0x1p-33, 1 - 0x1p-33));
}

}  // namespace

void Wave::begin(std::vector<std::uint32_t> members, std::uint32_t attempt) {
    prepared_.load(members);
    state_.attempt = attempt;
    state_.chunks_done = 0;
    state_.narrowed_at = 0;
    state_.brackets.assign(members.size() * job_.levels.size(), {});
    state_.tallies.reset(0, 0, 0);
    state_.members = std::move(members);
}

double Wave::margin() const {
    return std::ldexp(job_.policy.margin, static_cast<int>(state_.attempt));
}

bool Wave::can_guess() const {
    if (job_.levels.empty() || !job_.policy.use_closed_form || state_.attempt > 0) return false;
    for (std::size_t row = 0; row < state_.members.size(); ++row) {
        if (prepared_.prepared(row).direction == 0) return false;
    }
    return true;
}

TailView Wave::tail(std::size_t row, std::size_t level) {
    return {state_.tallies, row, level, state_.brackets[row * job_.levels.size() + level],
            prepared_.subjects()[row].grid};
}

Evidence Wave::evidence(std::size_t row) const {
    return {.job = job_,
            .prepared = prepared_.prepared(row),
            .subject = prepared_.subjects()[row],
            .tallies = state_.tallies,
            .row = row};
}

Range Wave::plan(std::uint64_t wanted) {
    const Layout layout = prepared_.layout();
    const std::uint64_t done = state_.chunks_done;
    const std::uint64_t goal =
        job_.settings.target_error ? next_milestone(layout, done) : layout.chunks();
    // A little too much is better than a scrap of a round after this one.
    std::uint64_t end = goal - done <= wanted + wanted / 4 ? goal : done + wanted;

    if (!job_.levels.empty() && (done > 0 || !can_guess()) && !gpu_narrows({done, end})) {
        const std::uint64_t pilot = std::max<std::uint64_t>(
            1,
            (restarts_after_pilot(job_) ? small_pilot_paths : pilot_paths) / layout.chunk_paths());
        if (restarts_after_pilot(job_) && done == pilot && end == goal && goal >= 32 * pilot) {
            narrow_brackets();
            return {0, goal};
        }
        end = std::min(end, done > 0 ? done * most_growth : pilot);
    }
    if (done == 0 && can_guess()) guess_brackets(layout.paths_before(end));
    if (done > 0) narrow_brackets();
    return {done, end};
}

// A GPU that has every path needs no pilot, if it has room for all the scores. A run that expects
// to be stopped keeps its pilot, as nothing can stop the first round.
bool Wave::gpu_narrows(Range round) const {
    if (!has_lone_gpu_ || job_.settings.time_limit || !job_.settings.checkpoint.empty())
        return false;
    const std::uint64_t copies = state_.members.size() * (job_.levels.size() + 1);
    return !job_.levels.empty() && state_.chunks_done == 0 &&
           round.end == prepared_.layout().chunks() && job_.paths >= 4 * small_pilot_paths &&
           job_.paths <= most_scores_on_a_gpu / copies && !can_guess();
}

std::vector<QuantileRanks> Wave::sample_ranks(Range round) const {
    std::vector<QuantileRanks> ranks;
    if (!gpu_narrows(round)) return ranks;
    for (const ConfidenceLevel& level : job_.levels)
        ranks.push_back(bracket_ranks(level, bracket_sample, margin()));
    return ranks;
}

// Guesses the brackets from the closed form. The counts verify them later.
void Wave::guess_brackets(std::uint64_t paths) {
    std::vector<Bracket> normals;
    for (const ConfidenceLevel& level : job_.levels) {
        const double reach = bracket_reach(level, paths, margin()) / static_cast<double>(paths);
        normals.push_back({.low = upper_quantile(level.tail_share() + reach),
                           .high = upper_quantile(level.tail_share() - reach)});
    }
    const int draws = prepared_.shape().draws();
    const double root_draws = std::sqrt(draws);
    threads_.for_each(state_.members.size(), [&](std::size_t row) {
        const Prepared& prepared = prepared_.prepared(row);
        const double side = prepared_.subjects()[row].grid.side;
        const auto score_at = [&](double z) {
            if (std::isinf(z)) return z;
            return side * outcome_at(prepared, draws, prepared.direction * side * z * root_draws);
        };
        for (std::size_t i = 0; i < normals.size(); ++i) {
            const double low = score_at(normals[i].low);
            state_.brackets[row * normals.size() + i] = {
                .low = low, .high = std::max(low, score_at(normals[i].high))};
        }
    });
    state_.narrowed_at = paths;
}

// Skips most rounds, as narrowing reads every kept score and gains little until the run has grown.
void Wave::narrow_brackets() {
    const auto paths = static_cast<std::uint64_t>(state_.tallies.paths[0]);
    if (paths < state_.narrowed_at + state_.narrowed_at / 4) return;
    threads_.for_each(state_.members.size(), [&](std::size_t row) {
        for (std::size_t i = 0; i < job_.levels.size(); ++i) {
            tail(row, i).narrow(job_.levels[i], margin());
        }
    });
    state_.narrowed_at = paths;
}

std::uint64_t Wave::capacity(Range round) const {
    const Layout layout = prepared_.layout();
    const std::uint64_t before = layout.paths_before(state_.chunks_done);
    const std::uint64_t paths = layout.paths_before(round.end) - layout.paths_before(round.first);
    if (before == 0 && !can_guess()) return paths;

    double inside = 0;  // scores in a bracket: expected in the first round, or else seen so far
    if (before == 0) {
        for (const ConfidenceLevel& level : job_.levels) {
            inside = std::max(inside, 2 * bracket_reach(level, paths, margin()));
        }
    }
    for (const TailCounts& counts : state_.tallies.tails) {
        inside = std::max(inside, static_cast<double>(counts.inside));
    }
    const auto generously = [](double count) { return count + 7 * std::sqrt(count) + 32; };
    const double growth =
        before == 0 ? 1 : static_cast<double>(paths) / static_cast<double>(before);
    return std::min(paths, static_cast<std::uint64_t>(generously(generously(inside) * growth)));
}

Valuation Wave::valuation(std::size_t row) {
    const auto paths = static_cast<std::uint64_t>(state_.tallies.paths[row]);
    std::array<TailAnswer, max_confidence_levels> answers;
    for (std::size_t i = 0; i < job_.levels.size(); ++i) {
        answers[i] = tail(row, i).answer(job_.levels[i].ranks(paths));
    }
    const Evidence tallied = evidence(row);
    Valuation result = simulated_valuation(tallied, std::span(answers).first(job_.levels.size()));
    job_.problem.annotate(state_.members[row], tallied, result);
    for (const ConfidenceLevel& level : job_.levels) add_warning(result, thin_tail(level, paths));
    return result;
}

std::optional<Valuation> Wave::final_valuation(std::size_t row, bool at_milestone) {
    Verdict verdict = Verdict::go_on;
    if (!job_.settings.target_error) {
        if (state_.chunks_done == prepared_.layout().chunks()) verdict = Verdict::reached;
    } else if (at_milestone) {
        verdict = judge_error(evidence(row));
    }
    if (verdict == Verdict::go_on) return std::nullopt;

    Valuation result = valuation(row);
    result.complete = verdict == Verdict::reached;
    if (!result.complete) {
        add_warning(result,
                    Diagnostic{.code = "target-missed",
                               .field = "target_error",
                               .message = fmt::format(
                                   "the target error {} was not reached: {}",
                                   job_.settings.target_error.value_or(0),
                                   verdict == Verdict::capped
                                       ? fmt::format("the cap of {} paths came first", job_.paths)
                                       : fmt::format("{} paths gave no error that can be trusted",
                                                     result.paths))});
    }
    return result;
}

std::vector<std::uint32_t> Wave::absorb(Range round, Tallies& tallies,
                                        std::span<Valuation> results) {
    if (round.first == 0) {  // these tallies may replace a pilot's
        std::swap(state_.tallies, tallies);
    } else {
        state_.tallies.absorb(tallies);
    }
    if (!state_.tallies.narrowed.empty())
        state_.brackets = std::exchange(state_.tallies.narrowed, {});
    state_.chunks_done = round.end;
    for (std::size_t row = 0; prepared_.shape().totals > 0 && row < state_.members.size(); ++row) {
        job_.problem.refuse_faults(state_.members[row], evidence(row));
    }
    const Layout layout = prepared_.layout();
    const bool at_milestone = next_milestone(layout, round.first) == round.end;
    std::vector<QuantileRanks> ranks;
    for (const ConfidenceLevel& level : job_.levels)
        ranks.push_back(level.ranks(layout.paths_before(round.end)));

    enum class Fate : char { stays, ends, missed };
    std::vector<Fate> fates(state_.members.size(), Fate::stays);
    threads_.for_each(fates.size(), [&](std::size_t row) {
        for (std::size_t i = 0; i < ranks.size(); ++i) {
            if (!tail(row, i).holds(ranks[i])) fates[row] = Fate::missed;
        }
        if (fates[row] == Fate::missed) return;
        if (std::optional<Valuation> result = final_valuation(row, at_milestone)) {
            results[state_.members[row]] = std::move(*result);
            fates[row] = Fate::ends;
        }
    });

    std::vector<std::size_t> staying;
    std::vector<std::uint32_t> missed;
    for (std::size_t row = 0; row < fates.size(); ++row) {
        if (fates[row] == Fate::stays) staying.push_back(row);
        if (fates[row] == Fate::missed) missed.push_back(state_.members[row]);
    }
    keep_rows(state_.members, 1, staying);
    keep_rows(state_.brackets, job_.levels.size(), staying);
    if (staying.empty() && round.first == 0) {
        std::swap(state_.tallies, tallies);  // hands the memory back for reuse
    } else {
        state_.tallies.keep_only(staying);
    }
    prepared_.load(state_.members);
    return missed;
}

}  // namespace optmc
