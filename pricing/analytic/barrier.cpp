// Prices a continuously monitored barrier on a lognormal asset, by the reflection principle.
#include <algorithm>
#include <cmath>

#include "pricing/analytic/black.hpp"
#include "pricing/analytic/formulas.hpp"
#include "pricing/analytic/normal.hpp"

namespace optmc::analytic {
namespace {

// N(-z) / n(z) for z > 0. From 30 on both are close to underflow, and a series is within 2e-14.
double mills_ratio(double z) {
    if (z < 30) return normal_cdf(-z) / normal_density(z);
    const double w = 1 / (z * z);
    return (1 - w * (1 - 3 * w * (1 - 5 * w * (1 - 7 * w * (1 - 9 * w))))) / z;
}

// A Brownian motion that starts at 0, above a barrier h < 0, and ends with mean m and variance 1.
struct WatchedWalk {
    double m;
    double h;

    // Needs k >= h. The reflection's weight overflows at low vols, so it is merged with n(k - m).
    [[nodiscard]] double hits_and_ends_above(double k) const {
        const double z = k - 2 * h - m;
        if (z <= 0) return std::exp(2 * m * h) * normal_cdf(-z);
        return normal_density(k - m) * std::exp(2 * h * (k - h)) * mills_ratio(z);
    }

    [[nodiscard]] double misses_and_ends_above(double k) const {
        return normal_cdf(m - k) - hits_and_ends_above(k);
    }

    // The chance of ending above, or below, the strike k with the option alive.
    [[nodiscard]] double pays(double k, bool above, bool needs_hit) const {
        const double high = std::max(k, h);
        const double low = std::min(k, h);
        if (!needs_hit) {
            return above ? misses_and_ends_above(high)
                         : misses_and_ends_above(h) - misses_and_ends_above(high);
        }
        return above ? hits_and_ends_above(high) + (normal_cdf(h - m) - normal_cdf(low - m))
                     : normal_cdf(low - m) + (hits_and_ends_above(h) - hits_and_ends_above(high));
    }
};

}  // namespace

double barrier_price(const Position& position) {
    const ForwardTerms terms = forward_terms(position);
    const BarrierType type = position.barrier_type.value();
    const double flip = is_up(type) ? -1 : 1;  // reflects an up barrier into a down barrier
    const double carry = total_carry(position, terms);
    const double h = flip * std::log(position.barrier / position.spot);
    const double k = flip * std::log(position.strike / position.spot);
    const double s = terms.total_vol;
    if (s < 1e-100) {
        const bool hits = flip * carry <= h;
        return hits == knocks_in(type) ? black_price(terms) : 0;
    }
    const auto odds = [&](double mean) {
        const WatchedWalk walk{.m = flip * mean / s, .h = h / s};
        return walk.pays(k / s, flip * terms.sign > 0, knocks_in(type));
    };
    return exchange_price(terms, odds(carry + s * s / 2), odds(carry - s * s / 2));
}

}  // namespace optmc::analytic
