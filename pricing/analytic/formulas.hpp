// The closed forms of each family, per unit. closed_form.hpp chooses among them, and lifts what
// rounding leaves below 0.
#pragma once

#include <cstdint>
#include <optional>

#include "optmc/position.hpp"
#include "pricing/position/forward.hpp"

namespace optmc::analytic {

// Under the lognormal models.
double digital_price(const ForwardTerms& terms);
double geometric_asian_price(const Position& position);
double lookback_price(const Position& position);  // watched continuously
double barrier_price(const Position& position);   // watched continuously, and not yet hit

// Of a vanilla or a digital; under Bachelier, also of an Asian.
double bachelier_price(const Position& position);
double merton_price(const Position& position);
std::optional<double> heston_price(const Position& position);

// The mean of the integral of Heston's variance up to maturity.
double mean_total_variance(const Position& position);

inline bool is_up(BarrierType type) {
    return type == BarrierType::up_in || type == BarrierType::up_out;
}

inline bool knocks_in(BarrierType type) {
    return type == BarrierType::up_in || type == BarrierType::down_in;
}

// The log of the forward over the spot.
inline double total_carry(const Position& position, const ForwardTerms& terms) {
    return (position.rate - terms.yield) * position.maturity;
}

// The variance of a Brownian motion's average over n dates, as a share of its variance at the last.
inline double variance_share_of_average(std::uint32_t dates) {
    const double n = dates;
    return (n + 1) * (2 * n + 1) / (6 * n * n);
}

// An option that swaps the cash for the asset, from its chances of doing so under the measures that
// have each as the numeraire.
inline double exchange_price(const ForwardTerms& terms, double asset_odds, double cash_odds) {
    return terms.sign * (terms.asset * asset_odds - terms.cash * cash_odds);
}

}  // namespace optmc::analytic
