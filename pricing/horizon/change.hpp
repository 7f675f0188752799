// What happens to a trade's market, over a horizon or at once.
#pragma once

#include <vector>

namespace optmc {

struct AssetChange {
    double growth = 1;  // of the spot, with the cash dividends that it pays on the way
    // The growth up to each trading day's close. Without it, the logarithm moves in a straight
    // line.
    std::vector<double> way{};
    double vol_ratio = 1;  // multiplies every vol,
    double vol_shift = 0;  // and then this is added
};

struct MarketChange {
    double years = 0;  // the trade's, up to its expiry at most
    std::vector<AssetChange> assets{};
    double rate_shift = 0;         // of the rate or the curve that discounts the trade
    bool touches_barrier = false;  // on the way, whatever the closes are
};

}  // namespace optmc
