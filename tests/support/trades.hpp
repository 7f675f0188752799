// Trades and markets for the tests.
#pragma once

#include <string>
#include <vector>

#include "optmc/trade.hpp"
#include "tests/support/backend.hpp"

namespace optmc::test {

// Assets "1", "2" and so on, no two alike, each with the terms of every model.
inline MarketData market_of(int assets, double correlation) {
    MarketData market{.correlation = correlation};
    for (int i = 0; i < assets; ++i) {
        const double more = i % 7;
        market.underlyings.push_back({.name = std::to_string(i + 1),
                                      .spot = 100 + 5 * more,
                                      .vol = 0.2 + 0.03 * more,
                                      .dividend = 0.01 * more,
                                      .v0 = 0.04 + 0.01 * more,
                                      .kappa = 1.5,
                                      .theta = 0.05,
                                      .xi = 0.4,
                                      .rho = -0.6,
                                      .jump_intensity = 1 + more,
                                      .jump_mean = -0.1,
                                      .jump_vol = 0.15});
    }
    return market;
}

// A year's trade on all of the market's assets.
inline Trade trade_on(const MarketData& market, const std::string& text,
                      Model model = Model::black_scholes) {
    Trade trade{.position = {.maturity = 1, .rate = 0.05, .model = model},
                .contract = Contract(text)};
    for (const Underlying& underlying : market.underlyings)
        trade.underlyings.push_back(underlying.name);
    return trade;
}

inline Trade autocallable_on(const MarketData& market) {
    Trade trade = trade_on(market, built_in_contract(Payoff::autocallable).value().text());
    trade.dates = {0.2, 0.5, 0.7, 1};
    trade.terms = {{"coupon", {0.02}}, {"coupon_level", {0.8}}, {"knock_in", {0.7}}};
    return trade;
}

inline Result price(const Trade& trade, const MarketData& market, const Settings& settings) {
    return engine().price_trade(trade, market, tested(settings));
}

}  // namespace optmc::test
