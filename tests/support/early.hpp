// Trades that may end early.
#pragma once

#include "tests/support/markets.hpp"

namespace optmc::test {

// Longstaff and Schwartz's (2001) first example.
inline constexpr Position bermudan_put{.type = OptionType::put,
                                       .spot = 36,
                                       .strike = 40,
                                       .maturity = 1,
                                       .rate = 0.06,
                                       .vol = 0.2,
                                       .steps = 50,
                                       .exercise = Exercise::bermudan};
inline constexpr double bermudan_put_price = 4.47781;
inline constexpr double american_put_price = 4.48667;

inline Position american(Position position) {
    position.exercise = Exercise::american;
    position.steps.reset();
    return position;
}

// The issuer may redeem it on each date but the last. Its coupons have a memory.
inline constexpr const char* callable_note = R"(
state missed = 0
on dates:
    if min(spot / initial) >= 0.9:
        pay 0.04 * (1 + missed)
        missed = 0
    else:
        missed = missed + 1
    if count < 6:
        redeem 1
on expiry:
    pay min(1, min(spot / initial) / 0.7)
)";

inline Trade on_dates(const MarketData& market, const std::string& text, std::uint32_t steps,
                      Model model = Model::black_scholes) {
    Trade trade = trade_on(market, text, model);
    trade.position.steps = steps;
    return trade;
}

// A built-in payoff on all of the market's assets.
inline Trade bermudan_on(const MarketData& market, Payoff payoff, OptionType type,
                         std::uint32_t steps) {
    Trade trade{.position = {.type = type,
                             .strike = 100,
                             .maturity = 1,
                             .rate = 0.05,
                             .payoff = payoff,
                             .steps = steps,
                             .exercise = Exercise::bermudan}};
    for (const Underlying& one : market.underlyings) trade.underlyings.push_back(one.name);
    return trade;
}

}  // namespace optmc::test
