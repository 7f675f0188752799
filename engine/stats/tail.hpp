// Exact order statistics from a bracket's counts and kept scores, and the narrowing of brackets.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "engine/stats/confidence_level.hpp"
#include "engine/stats/tallies.hpp"

namespace optmc {

// A quantile, its interval and the excess beyond it, all in units of the score.
struct TailAnswer {
    double lower = 0;  // `lower` and `upper` end the interval, within the range of the scores
    double quantile = 0;
    double upper = 0;
    double excess = 0;          // the sum of score - quantile over the scores above it
    double excess_squares = 0;  // the sum of the squares of the same differences
};

// How many ranks a bracket for n paths reaches to either side of the quantile's rank. With `margin`
// at 7 the bracket misses about once in a million.
double bracket_reach(const ConfidenceLevel& level, std::uint64_t n, double margin);

// The ranks of that bracket's ends, which may fall outside 1 to n.
QuantileRanks bracket_ranks(const ConfidenceLevel& level, std::uint64_t n, double margin);

// A view of one item's tail at one confidence level. It reorders the kept scores as it works.
class TailView {
public:
    TailView(Tallies& tallies, std::size_t position, std::size_t level, Bracket& bracket,
             const TailGrid& grid);

    // Whether the counts prove that all three ranks lie in the bracket, with no kept score dropped.
    [[nodiscard]] bool holds(const QuantileRanks& ranks) const;

    // These two need a bracket that holds.
    TailAnswer answer(const QuantileRanks& ranks);
    void narrow(const ConfidenceLevel& level, double margin);

private:
    [[nodiscard]] std::int64_t ties_at_low() const;
    [[nodiscard]] std::int64_t ranked_under_inside() const;
    [[nodiscard]] std::int64_t clamped(std::int64_t rank) const;
    [[nodiscard]] Place place_of_rank(std::int64_t rank) const;
    double score_at(std::int64_t rank, std::size_t pick = 0);

    std::int64_t paths_;
    double least_score_;
    TailCounts& counts_;
    std::vector<double>& kept_;
    const Picks* picks_;
    Bracket& bracket_;
    const TailGrid& grid_;
    std::size_t placed_ = 0;  // the kept scores before this index are the smallest
};

}  // namespace optmc
