#include "engine/run/schedule.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>

#include "engine/cpu/chunk.hpp"
#include "engine/cpu/huge_pages.hpp"
#include "engine/run/target.hpp"
#include "optmc/errors.hpp"

namespace optmc {
namespace {

constexpr std::uint64_t most_members = 16'384;
constexpr int fewest_in_short_wave = 512;
// In shares of the book. The GPU waits while the host prepares the first wave, so that is small.
// The later ones shrink, so that the host has valued each by the time the next is done.
constexpr std::array short_wave_ends{6 / 32.0, 18 / 32.0, 27 / 32.0, 1.0};
constexpr double most_chunk_cost = 1e8;  // of a wave's fewest members: about a round of one thread
constexpr double most_kept = 3e7;        // numbers kept by one wave: mostly scores
constexpr double most_kept_by_a_pilot = 1 << 18;  // per tail, by a pilot or the round after it

std::uint64_t saturated_sum(std::uint64_t a, std::uint64_t b) {
    return a + std::min(b, ~a);
}

struct Survey {
    std::vector<char> certain;
    bool one_shape = true;
};

// Uses every thread, as a single one would keep the GPU waiting on a large book.
Survey survey_items(const Job& job, cpu::Threads threads) {
    if (job.items() == 0) return {};
    const Shape first = job.problem.shape(0);
    std::vector<char> certain(job.items());
    std::atomic<bool> alike = true;
    threads.for_each(certain.size(), [&](std::size_t i) {
        if (job.problem.is_certain(i)) certain[i] = 1;
        if (job.problem.shape(i) != first) alike = false;
    });
    return {.certain = std::move(certain), .one_shape = alike};
}

void sort_by_shape(const Job& job, std::vector<std::uint32_t>& items) {
    std::vector<std::pair<Shape, std::uint32_t>> shaped;
    shaped.reserve(items.size());
    for (const std::uint32_t i : items) shaped.emplace_back(job.problem.shape(i), i);
    std::ranges::stable_sort(shaped, {}, [](const auto& one) { return one.first.key(); });
    for (std::size_t i = 0; i < items.size(); ++i) items[i] = shaped[i].second;
}

}  // namespace

Schedule::Schedule(const Job& job, PreparedWave& prepared_wave, cpu::Threads threads,
                   RunState state, bool has_lone_gpu)
    : job_(job),
      prepared_(prepared_wave),
      state_(std::move(state)),
      wave_(job, prepared_wave, threads, state_.wave, has_lone_gpu) {
    prepared_.load(state_.wave.members);
    std::vector<bool> under_way(job.items());
    for (const std::uint32_t member : state_.wave.members) under_way[member] = true;

    const Survey survey = survey_items(job, threads);
    waiting_.reserve(job.items());
    for (std::uint32_t i = 0; i < job.items(); ++i) {
        if (survey.certain[i] != 0) {
            make_room();
            Valuation& result = state_.results[i];
            const std::uint64_t enough = job.settings.target_error ? max_chunk_paths : job.paths;
            result = job.problem.certain_result(job, i, std::min(enough, job.paths));
            result.complete = true;
        }
        if (!state_.results.empty() && state_.results[i].paths > 0) {
            ++ended_items_;
            ended_paths_ = saturated_sum(ended_paths_, state_.results[i].paths);
        } else if (!under_way[i]) {
            waiting_.push_back(i);
        }
    }
    one_shape_ = survey.one_shape;
    if (!one_shape_) sort_by_shape(job, waiting_);
}

void Schedule::make_room() {
    if (state_.results.size() == job_.items()) return;
    cpu::reserve_huge(state_.results, job_.items());
    state_.results.resize(job_.items());
}

bool Schedule::finished() const {
    return ended_items_ == job_.items();
}

// A wave takes as many items as one round can finish, since their brackets then need no narrowing.
// But it takes enough to share the cost of their normals, and few enough to bound the kept scores.
void Schedule::begin_wave(double budget) {
    if (!missed_.empty()) {
        wave_.begin(std::move(missed_.front().members), missed_.front().attempt);
        missed_.pop_front();
        return;
    }
    const Shape shape = job_.problem.shape(waiting_[next_waiting_]);
    const double chunk_cost =
        job_.layout(shape).chunk_paths() * job_.path_cost(shape, 1) + job_.training_cost(shape);
    const double fewest = std::min<double>(cpu::positions_per_pass, most_chunk_cost / chunk_cost);
    wave_.begin(take_members(shape, members_that_fit(shape, budget, fewest)), 0);
}

std::vector<std::uint32_t> Schedule::take_short_wave(double budget) {
    if (!state_.wave.members.empty() || next_waiting_ == waiting_.size() ||
        job_.settings.target_error || !job_.policy.use_closed_form) {
        return {};
    }
    const Shape shape = job_.problem.shape(waiting_[next_waiting_]);
    const double fit = members_that_fit(shape, budget, 0);
    if (shape.programmed || fit < fewest_in_short_wave) return {};
    const auto items = static_cast<double>(waiting_.size());
    const auto taken = static_cast<double>(next_waiting_);
    const double end = *std::ranges::upper_bound(short_wave_ends, taken / items) * items;
    return take_members(shape,
                        std::clamp<double>(std::ceil(end) - taken, fewest_in_short_wave, fit));
}

double Schedule::members_that_fit(const Shape& shape, double budget, double fewest) const {
    const std::uint64_t paths =
        job_.settings.target_error ? std::min(job_.paths, default_paths) : job_.paths;
    const double each =
        static_cast<double>(paths) * job_.path_cost(shape, 1024) / 1024 + job_.training_cost(shape);
    const int estimated =
        job_.is_sobol() ? (max_channels + shape.further) * sobol_scrambles : shape.further;
    double kept = 1.0 + shape.cells + sizeof(Moments) / 8.0 * (estimated + shape.totals);
    for (const ConfidenceLevel& level : job_.levels) {
        kept += 2 * bracket_reach(level, paths, job_.policy.margin);
        if (shape.programmed) kept += std::min(static_cast<double>(paths), most_kept_by_a_pilot);
    }
    const double most = job_.problem.outline().items_share_waves ? most_members : 1;
    return std::min({std::max(budget / each, fewest), most, most_kept / kept});
}

std::vector<std::uint32_t> Schedule::take_members(const Shape& shape, double most) {
    std::vector<std::uint32_t> members;
    do {
        members.push_back(waiting_[next_waiting_++]);
    } while (static_cast<double>(members.size() + 1) <= most && next_waiting_ < waiting_.size() &&
             (one_shape_ || job_.problem.shape(waiting_[next_waiting_]) == shape));
    return members;
}

Order Schedule::next_order(const LoadBalance& balance, double seconds) {
    if (state_.wave.members.empty()) begin_wave(balance.budget(seconds));
    const std::uint64_t members = state_.wave.members.size();
    const Layout layout = prepared_.layout();
    const double chunk_cost = layout.chunk_paths() * job_.path_cost(prepared_.shape(), members);
    const Range chunks = wave_.plan(balance.chunks_for(seconds, chunk_cost, members));
    const bool by_position = members / cpu::positions_per_pass > chunks.size();
    return {.members = state_.wave.members,
            .brackets = state_.wave.brackets,
            .capacity = wave_.capacity(chunks),
            .chunks = chunks,
            .by_position = by_position,
            .bounds = balance.share_out(by_position ? Range{0, members} : chunks),
            .sample_ranks = wave_.sample_ranks(chunks)};
}

void Schedule::drop_order() {
    if (state_.wave.chunks_done == 0) state_.wave = {};
}

void Schedule::absorb(Wave& wave, Range round, Tallies& tallies, std::span<Valuation> results) {
    const WaveState& own = wave.state();
    const std::size_t members = own.members.size();
    const std::uint64_t paths = wave.layout().paths_before(round.end);
    std::vector<std::uint32_t> missed = wave.absorb(round, tallies, results);
    for (std::size_t left = own.members.size() + missed.size(); left < members; ++left) {
        ++ended_items_;
        ended_paths_ = saturated_sum(ended_paths_, paths);
    }
    if (missed.empty()) return;
    if (own.attempt >= most_attempts) {
        throw RunError("a loss quantile escaped even the widest bracket: the paths do not repeat");
    }
    reruns_ += static_cast<unsigned>(missed.size());
    missed_.push_back({.members = std::move(missed), .attempt = own.attempt + 1});
}

Progress Schedule::progress() const {
    Progress progress{.paths = ended_paths_};
    auto items_done = static_cast<double>(ended_items_);
    const bool two_passes = job_.problem.outline().has_second_pass;
    const bool alone = job_.items() == 1 && !two_passes;
    for (std::size_t row = 0; row < state_.wave.members.size(); ++row) {
        const Estimate price = wave_.evidence(row).price();
        const auto paths = static_cast<std::uint64_t>(state_.wave.tallies.paths[row]);
        double share = static_cast<double>(paths) / static_cast<double>(job_.paths);
        if (job_.settings.target_error) {
            const double error = price.std_error.value_or(infinity);
            const char* const missing = awaited(wave_.evidence(row), error);
            if (missing != nullptr) progress.awaited = missing;
            const double ratio = *job_.settings.target_error / error;
            share = missing != nullptr
                        ? static_cast<double>(paths) /
                              static_cast<double>(job_.settings.paths.value_or(patience))
                        : std::max(share, ratio * ratio);
            share = std::min(share, 0.999);  // the error is tested only at the next milestone
        }
        items_done += share;
        progress.paths = saturated_sum(progress.paths, paths);
        if (alone) {
            progress.price = price.value;
            progress.std_error = price.std_error;
        }
    }
    progress.share_done = finished() ? 1 : items_done / static_cast<double>(job_.items());
    if (two_passes) {  // the second pass takes about as long as the first
        const auto attributed =
            static_cast<double>(state_.attribution ? state_.attribution->chunks : 0);
        progress.share_done +=
            attributed / static_cast<double>(job_.layout(job_.problem.shape(0)).chunks());
        progress.share_done /= 2;
    }
    return progress;
}

std::vector<Valuation> Schedule::take_results() {
    for (std::size_t row = 0; row < state_.wave.members.size(); ++row) {
        state_.results[state_.wave.members[row]] = wave_.valuation(row);
    }
    return std::move(state_.results);
}

}  // namespace optmc
