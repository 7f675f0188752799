// An asset's forward prices, from its spot, its rates and its cash dividends.
//
// The price is S = (F - D) X + D (Buehler, 2010). F is the forward, D is the value of the dividends
// still to come, and X is a martingale that starts at 1.
#pragma once

#include <vector>

#include "pricing/market/rates.hpp"

namespace optmc {

// Two times this close, in years, are one date. It is a thirtieth of a second.
inline constexpr double same_time = 1e-9;

struct Forwards {
    double spot = 0;
    Rates rate{};
    Rates yield{};                          // a future's is the rate
    std::vector<CashDividend> dividends{};  // those that count, by time
    double today = 0;                       // theta moves it, while every date keeps its time

    // The logarithm of the factor by which F - D grows from today.
    [[nodiscard]] double growth(double time) const;
    [[nodiscard]] double discount(double time) const;

    // D: the value at that time of the later dividends, discounted at the rate less the yield.
    [[nodiscard]] double dividends_after(double time) const;

    // F - D today, which must be above 0.
    [[nodiscard]] double pure_spot() const;
    [[nodiscard]] double forward(double time) const;
};

}  // namespace optmc
