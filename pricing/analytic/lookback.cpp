// Prices a continuously monitored floating-strike lookback on a lognormal asset, whose extremum
// starts at the spot. This is Goldman, Sosin and Gatto's formula, arranged so as not to divide by
// the carry.
#include <cmath>

#include "pricing/analytic/black.hpp"
#include "pricing/analytic/formulas.hpp"
#include "pricing/analytic/normal.hpp"

namespace optmc::analytic {
namespace {

// The normal density's mean from c - u to c + u, for c >= 0 and u >= 0.
double mean_density(double c, double u) {
    if (u * (1 + c) > 0.01) return (normal_cdf(u - c) - normal_cdf(-u - c)) / (2 * u);
    const double cc = c * c;
    const double uu = u * u;
    return normal_density(c) * (1 + (cc - 1) * uu / 6 + (cc * cc - 6 * cc + 3) * uu * uu / 120);
}

}  // namespace

double lookback_price(const Position& position) {
    ForwardTerms terms = forward_terms(position);
    terms.cash = terms.discount * position.spot;
    const double struck_at_spot = black_price(terms);
    const double s = terms.total_vol;
    if (s == 0) return struck_at_spot;

    const double carry = total_carry(position, terms);
    const double mean_growth = carry == 0 ? 1 : std::expm1(carry) / carry;
    const double d1 = carry / s + s / 2;
    const double better_strike =
        s * mean_density(s / 2, std::abs(carry) / s) -
        terms.sign * s * s / 2 * mean_growth * normal_cdf(-terms.sign * d1);
    return struck_at_spot + terms.cash * better_strike;
}

}  // namespace optmc::analytic
