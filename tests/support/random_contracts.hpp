// Seeded random contracts, which between them use all of the language.
#pragma once

#include <cstdint>

#include "optmc/trade.hpp"

namespace optmc::test {

struct RandomTrade {
    Trade trade;
    MarketData market;
};

// A valid trade on 1 to 7 assets under any model, with up to 8 uneven dates and a schedule.
// Unless it `may_fail`, no path has a fault, in either precision.
RandomTrade random_trade(std::uint64_t seed, bool may_fail = false);

// The same, but it compares no prices, and so its outcome never jumps.
RandomTrade smooth_random_trade(std::uint64_t seed);

}  // namespace optmc::test
