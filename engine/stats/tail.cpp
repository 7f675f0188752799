#include "engine/stats/tail.hpp"

#include <algorithm>
#include <cmath>

namespace optmc {
namespace {

// Adds a whole number of grid steps, which may need more than a double's 53 bits.
void add_steps(ExactSum& sum, std::int64_t count, double step) {
    sum.add(static_cast<double>(count >> 32) * 0x1p32 * step);
    sum.add(static_cast<double>(count & 0xffffffff) * step);
}

}  // namespace

// The second term covers small counts, whose tails are Poisson rather than normal.
double bracket_reach(const ConfidenceLevel& level, std::uint64_t n, double margin) {
    return margin * level.rank_deviation(n) + margin * margin / 3;
}

QuantileRanks bracket_ranks(const ConfidenceLevel& level, std::uint64_t n, double margin) {
    const auto reach = static_cast<std::int64_t>(bracket_reach(level, n, margin)) + 1;
    const QuantileRanks ranks = level.ranks(n);
    return {.lower = std::min(ranks.quantile - reach, ranks.lower),
            .quantile = ranks.quantile,
            .upper = std::max(ranks.quantile + reach, ranks.upper)};
}

TailView::TailView(Tallies& tallies, std::size_t position, std::size_t level, Bracket& bracket,
                   const TailGrid& grid)
    : paths_(tallies.paths[position]),
      least_score_(grid.side > 0 ? tallies.min[position] : -tallies.max[position]),
      counts_(tallies.tails[position * tallies.levels + level]),
      kept_(tallies.kept[position * tallies.levels + level]),
      picks_(tallies.picks.empty() ? nullptr : &tallies.picks[position * tallies.levels + level]),
      bracket_(bracket),
      grid_(grid) {
    if (picks_ != nullptr && picks_->valid == 0) picks_ = nullptr;
}

std::int64_t TailView::ranked_under_inside() const {
    return paths_ - counts_.above - counts_.at_high - counts_.inside;
}

// If no score lies below the bracket, the ties may be uncounted, and are found by subtraction.
std::int64_t TailView::ties_at_low() const {
    return least_score_ >= bracket_.low ? ranked_under_inside() : counts_.at_low;
}

std::int64_t TailView::clamped(std::int64_t rank) const {
    return std::clamp<std::int64_t>(rank, 1, paths_);
}

Place TailView::place_of_rank(std::int64_t rank) const {
    const std::int64_t under = ranked_under_inside();
    if (rank <= under) return rank > under - ties_at_low() ? Place::at_low : Place::below;
    if (rank <= under + counts_.inside) return Place::inside;
    return rank <= paths_ - counts_.above ? Place::at_high : Place::above;
}

bool TailView::holds(const QuantileRanks& ranks) const {
    return (picks_ != nullptr || std::ssize(kept_) == counts_.inside) &&
           place_of_rank(clamped(ranks.lower)) != Place::below &&
           place_of_rank(clamped(ranks.upper)) != Place::above;
}

// Returns the score at a rank, or the bracket's nearer end if the rank lies outside it. Asking for
// ranks in rising order shortens each search.
double TailView::score_at(std::int64_t rank, std::size_t pick) {
    const Place place = place_of_rank(rank);
    if (place != Place::inside) return place < Place::inside ? bracket_.low : bracket_.high;
    if (picks_ != nullptr) return picks_->values[pick];
    const auto index = static_cast<std::size_t>(rank - ranked_under_inside() - 1);
    if (index < placed_) placed_ = 0;
    const auto wanted = kept_.begin() + static_cast<std::ptrdiff_t>(index);
    std::nth_element(kept_.begin() + static_cast<std::ptrdiff_t>(placed_), wanted, kept_.end());
    placed_ = index;
    return *wanted;
}

TailAnswer TailView::answer(const QuantileRanks& ranks) {
    TailAnswer answer;
    answer.lower = score_at(clamped(ranks.lower), 0);
    answer.quantile = score_at(ranks.quantile, 1);
    answer.upper = score_at(clamped(ranks.upper), 2);

    Moments sums = counts_.beyond;
    std::int64_t count = counts_.above;
    if (bracket_.high > answer.quantile) {
        add_term(sums, grid_, bracket_.high, counts_.at_high);
        count += counts_.at_high;
    }
    if (picks_ != nullptr) {
        add_steps(sums.sum, picks_->sum, TailGrid::term_step);
        add_steps(sums.squares, picks_->squares, TailGrid::square_step);
        count += picks_->count;
    } else {
        for (const double score : kept_) {
            if (score <= answer.quantile) continue;
            add_term(sums, grid_, score);
            ++count;
        }
    }

    // sum (x - q) = sum x - n q, and sum (x - q)^2 = sum x^2 - n q^2 - 2 q sum (x - q).
    add_term(sums, grid_, answer.quantile, -count);
    const double excess = sums.sum.value();
    const double squares = sums.squares.value() - 2 * grid_.term(answer.quantile) * excess;
    answer.excess = excess / grid_.scale;
    answer.excess_squares = std::max(squares, 0.0) / grid_.scale / grid_.scale;
    return answer;
}

void TailView::narrow(const ConfidenceLevel& level, double margin) {
    const QuantileRanks ends = bracket_ranks(level, static_cast<std::uint64_t>(paths_), margin);
    const Bracket narrower{.low = ends.lower < 1 ? bracket_.low : score_at(ends.lower),
                           .high = ends.upper > paths_ ? bracket_.high : score_at(ends.upper)};

    TailCounts counts{.above = counts_.above, .beyond = counts_.beyond};
    const auto recount = [&](double score, std::int64_t times) {
        const Place place = place_of(score, narrower);
        if (place == Place::at_low) counts.at_low += times;
        if (place == Place::inside) counts.inside += times;
        if (place == Place::at_high) counts.at_high += times;
        if (place == Place::above) {
            counts.above += times;
            add_term(counts.beyond, grid_, score, times);
        }
        return place;
    };
    recount(bracket_.low, ties_at_low());
    recount(bracket_.high, counts_.at_high);
    std::erase_if(kept_, [&](double score) { return recount(score, 1) != Place::inside; });
    counts_ = counts;
    bracket_ = narrower;
    placed_ = 0;
}

}  // namespace optmc
