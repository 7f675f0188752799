// A trade's own market after a change. docs/risk.md states these conventions.
#pragma once

#include <span>

#include "pricing/horizon/change.hpp"
#include "pricing/trades/asset_market.hpp"

namespace optmc {

inline constexpr double least_shifted_vol = 1e-4;

// A trade with a market of its own. It is worth its price there, and `paid` more.
struct ChangedTrade {
    Trade trade{};
    MarketData market{};
    Elapsed elapsed{};
    double paid = 0;
    bool is_over = false;        // it is then worth `paid` alone
    bool has_least_vol = false;  // whether a shift would have taken some vol below the least

    // A trade that expires on the day of a shock settles at the shocked spot.
    [[nodiscard]] MarketIndex index() const {
        const bool settles_at_once = elapsed.years == 0 && trade.position.maturity <= same_time;
        return MarketIndex(market, settles_at_once ? nullptr : &elapsed);
    }
};

// Makes the market of `changed` from today's `assets`, and changes the market's terms in its trade.
// That trade must still have today's times.
void change_market(std::span<const AssetMarket> assets, const MarketChange& change,
                   ChangedTrade& changed);

}  // namespace optmc
