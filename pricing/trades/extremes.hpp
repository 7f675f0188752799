// Records a trade's `low` and `high`: each asset's extremes since a block last ran.
#pragma once

#include <vector>

#include "pricing/trades/trade_assets.hpp"

namespace optmc {

class Extremes {
public:
    // They start at today's prices, and at any others that the market has seen today, if the trade
    // watches those. Their past is not among them.
    Extremes(Recorder& recorder, const ResolvedTrade& trade, const TradeAssets& assets,
             const BumpedMarket& market);

    // It sees every step under continuous monitoring, and none otherwise.
    [[nodiscard]] Watcher watcher() const;

    // Takes in the prices on a date.
    void observe() const;

    // Whether the watcher misses those prices, as they jump on an ex-date.
    [[nodiscard]] bool misses_dates() const { return keeps_prices_ || trade_.has_drops(); }

    // The block must read that side, which is +1 for `high` and -1 for `low`.
    [[nodiscard]] Traced price(std::size_t block, double side, int asset) const;

    // Starts the block's extremes again, at the present prices.
    void restart(std::size_t block) const;

private:
    struct Tracker {
        std::size_t block;
        double side;
        Array farthest;  // of side * the model price, or of side * the price
    };

    // The model price as a tracker keeps it.
    [[nodiscard]] Traced now(const Tracker& tracker, int asset) const;

    Recorder& recorder_;
    const ResolvedTrade& trade_;
    const TradeAssets& assets_;
    bool keeps_prices_;  // with escrowed dividends, a model price is another price on each date
    std::vector<Tracker> trackers_;
};

}  // namespace optmc
