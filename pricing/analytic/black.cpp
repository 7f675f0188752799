#include "pricing/analytic/black.hpp"

#include <algorithm>
#include <cmath>

#include "pricing/analytic/normal.hpp"

namespace optmc {
namespace {

using analytic::normal_cdf;
using analytic::peak_density;

struct Odds {
    double asset;    // N(sign d1)
    double cash;     // N(sign d2)
    double density;  // n(d1)
};

Odds odds_of(const ForwardTerms& terms) {
    if (terms.total_vol == 0) {
        if (terms.asset == terms.cash) return {.asset = 0.5, .cash = 0.5, .density = peak_density};
        const double pays = terms.sign * (terms.asset - terms.cash) > 0 ? 1 : 0;
        return {.asset = pays, .cash = pays, .density = 0};
    }
    const double d1 = std::log(terms.asset / terms.cash) / terms.total_vol + terms.total_vol / 2;
    const double d2 = d1 - terms.total_vol;
    return {.asset = normal_cdf(terms.sign * d1),
            .cash = normal_cdf(terms.sign * d2),
            .density = analytic::normal_density(d1)};
}

}  // namespace

double black_price(const ForwardTerms& terms) {
    const Odds odds = odds_of(terms);
    return std::max(0.0, terms.sign * (terms.asset * odds.asset - terms.cash * odds.cash));
}

GreekValues black_greeks(const Position& position, const ForwardTerms& terms) {
    const Odds odds = odds_of(terms);
    const bool random = terms.total_vol > 0;
    const double asset_leg = terms.sign * terms.asset * odds.asset;
    const double cash_leg = terms.sign * terms.cash * odds.cash;
    const double root_time = std::sqrt(position.maturity);
    const double time_value_lost =
        random ? terms.asset * odds.density * position.vol / (2 * root_time) : 0;

    const double delta = terms.sign * terms.yield_factor * odds.asset;
    const double gamma =
        random ? terms.yield_factor * odds.density / terms.total_vol / position.spot : 0;
    const double vega = terms.asset * odds.density * root_time;
    const double theta = terms.yield * asset_leg - position.rate * cash_leg - time_value_lost;
    const double rho =
        position.maturity * (position.model == Model::black76 ? cash_leg - asset_leg : cash_leg);
    return {delta + 0.0, gamma, vega, theta + 0.0, rho + 0.0};  // adding 0 turns -0 into 0
}

}  // namespace optmc
