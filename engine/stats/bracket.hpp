// What a backend does with each path for the tails: count it, sum it or keep it.
//
// Tails are taken over scores: a score is the payoff of a written position, and minus the payoff of
// a bought one, so the loss always rises with it. A bracket almost surely holds the quantile.
#pragma once

#include <cstdint>
#include <limits>

#include "engine/stats/exact_sum.hpp"

namespace optmc {

inline constexpr double infinity = std::numeric_limits<double>::infinity();

// The scores from which a first bracket is chosen, if one more round can finish the run.
inline constexpr int bracket_sample = 4096;

struct Bracket {
    double low = -infinity;
    double high = infinity;
};

enum class Place { below, at_low, inside, at_high, above };

// If the bracket's two ends are equal, a score equal to them counts as at_low.
OPTMC_KERNEL Place place_of(double score, const Bracket& bracket) {
    if (score > bracket.high) return Place::above;
    if (score <= bracket.low) return score == bracket.low ? Place::at_low : Place::below;
    return score == bracket.high ? Place::at_high : Place::inside;
}

// Counts the scores in each Place. Those equal to an end of the bracket are never kept, as most
// paths may pay exactly 0.
struct TailCounts {
    std::int64_t at_low = 0;  // may undercount if no score can be lower: see TailView::ties_at_low
    std::int64_t inside = 0;
    std::int64_t at_high = 0;
    std::int64_t above = 0;
    Moments beyond;  // sums the TailGrid terms of the scores above the bracket

    friend bool operator==(const TailCounts&, const TailCounts&) = default;
};

// Makes tail sums reproducible. Which scores a backend sums depends on the bracket, and the bracket
// depends on the hardware. So each score enters a tail sum as a term rounded to a grid that the job
// alone fixes, and sums are exact.
struct TailGrid {
    // A chunk's terms below this size, and their squares, add up without rounding in a double.
    static constexpr double ordinary = 64;
    static constexpr double term_step = 0x1p-32;
    static constexpr double square_step = 0x1p-26;

    double side = 1;    // score = side * payoff
    double scale = 1;   // a power of two, near 1 / the payoff's spread
    double offset = 0;  // -scale * a typical score
    double floor = 0;   // the lowest possible payoff; -infinity for a book's loss

    template <Lanes Real>
    [[nodiscard]] OPTMC_KERNEL Real term(const Real& score) const {
        constexpr double rounder = 0x1.8p52 * term_step;
        return (fma(score, Real{scale}, Real{offset}) + rounder) - rounder;
    }

    template <Lanes Real>
    static OPTMC_KERNEL Real square(const Real& term) {
        constexpr double rounder = 0x1p52 * square_step;
        return fma(term, term, Real{rounder}) - rounder;
    }

    [[nodiscard]] OPTMC_KERNEL bool is_ordinary(double score) const {
        return __builtin_fabs(term(score)) < ordinary;
    }

    // Backends skip the scores below this, including a written option's many zero payoffs.
    [[nodiscard]] OPTMC_KERNEL double threshold(const Bracket* brackets, int levels) const {
        double lowest = infinity;
        for (int level = 0; level < levels; ++level) lowest = min(lowest, brackets[level].low);
        return side > 0 && lowest == 0 && floor == 0 ? std::numeric_limits<double>::min() : lowest;
    }
};

// The least Scalar that is at least x.
template <class Scalar>
OPTMC_KERNEL Scalar rounded_up(double x) {
    const auto nearest = static_cast<Scalar>(x);
    if (nearest >= x) return nearest;
    const auto bits = reinterpret<BitsOf<Scalar>>(nearest);
    return reinterpret<Scalar>(static_cast<BitsOf<Scalar>>(x < 0 ? bits - 1 : bits + 1));
}

}  // namespace optmc
