// A market with a curve, dividends, smiles and fixings, and trades that use each of them.
#pragma once

#include <cmath>

#include "tests/support/trades.hpp"

namespace optmc::test {

constexpr double days(int count) {
    return count / 365.0;
}

// A skew that flattens with time. The spot is about 100.
inline double quoted_vol(double time, double strike) {
    const double distance = std::log(strike / 100) / std::sqrt(time);
    return 0.22 + 0.01 * time - 0.12 * distance + 0.08 * (std::hypot(distance, 0.3) - 0.3);
}

inline VolSurface skewed_surface() {
    std::vector<VolQuote> quotes;
    for (const double time : {0.25, 0.5, 1.0, 2.0}) {
        for (int i = -6; i <= 4; ++i) {
            const double strike = 100 * std::exp(0.1 * i * std::sqrt(time));
            quotes.push_back({time, strike, quoted_vol(time, strike)});
        }
    }
    return VolSurface(quotes);
}

// The forward rate is 1%, and 9% after half a year. Only the first asset has cash dividends.
inline MarketData live_market(int assets) {
    MarketData market = market_of(assets, 0.5);
    market.curves = {{.times = {0.5, 1}, .rates = {0.01, 0.05}}};
    for (Underlying& one : market.underlyings) {
        one.vols = skewed_surface();
        for (int day = -100; day < 0; ++day)
            one.fixings.push_back({days(day), one.spot * (1 + 0.1 * std::sin(day / 9.0))});
    }
    market.underlyings[0].cash_dividends = {{-0.1, 5}, {0.3, 2}, {0.8, 3}, {1.5, 2}};
    return market;
}

// A year's call on the first asset, at the curve's rates and a vol of its own.
inline Trade live_call(Payoff payoff = Payoff::vanilla) {
    return {.position = {.spot = 100,
                         .strike = payoff == Payoff::lookback ? required : 100,
                         .maturity = 1,
                         .vol = 0.25,
                         .payoff = payoff},
            .underlying = "1"};
}

inline Trade live_barrier(BarrierType type, double level, Monitoring monitoring) {
    Trade trade = live_call(Payoff::barrier);
    trade.position.barrier = level;
    trade.position.barrier_type = type;
    trade.position.monitoring = monitoring;
    return trade;
}

inline Trade under_local_vol(Trade trade) {
    trade.position.model = Model::local_vol;
    trade.position.vol = required;
    return trade;
}

}  // namespace optmc::test
