// The closed-form prices, per unit. closed_form.cpp chooses among them, and raises to 0 any price
// that rounding leaves negative.
#pragma once

#include <complex>
#include <cstdint>
#include <optional>

#include "optmc/position.hpp"
#include "pricing/position/forward.hpp"

namespace optmc::analytic {

// An Asian's dates are evenly spaced from `elapsed` years ago, which is how theta holds them.

// These four are for the lognormal models.
double digital_price(const ForwardTerms& terms);
double geometric_asian_price(const Position& position, double elapsed);
double lookback_price(const Position& position);  // monitored continuously
double barrier_price(const Position& position);   // monitored continuously, and not yet hit

// These price a vanilla or a digital. Bachelier's also prices an Asian.
double bachelier_price(const Position& position, double elapsed);
double merton_price(const Position& position);
std::optional<double> heston_price(const Position& position);

// The mean of the integral of Heston's variance up to maturity.
double mean_total_variance(const Position& position);

// E[(S_T / forward)^(1/2 + iu)] under Heston.
std::complex<double> heston_transform(const Position& position, double u);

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

// A time that was this share of the maturity `elapsed` years ago, as a share of what is left.
inline double share_now(double share, const Position& position, double elapsed) {
    return elapsed == 0 ? share : share - (1 - share) * elapsed / position.maturity;
}

// Prices an option that exchanges the cash for the asset, from its probability of exercise under
// each one's own measure (the one that has it as the numeraire).
inline double exchange_price(const ForwardTerms& terms, double asset_odds, double cash_odds) {
    return terms.sign * (terms.asset * asset_odds - terms.cash * cash_odds);
}

}  // namespace optmc::analytic
