// Records a trade's `low` and `high`: each asset's extremes since a block last ran.
#pragma once

#include <vector>

#include "pricing/paths/assets.hpp"
#include "pricing/trades/bumps.hpp"

namespace optmc {

class Extremes {
public:
    // They start at today's prices, and at any others that the market has seen today.
    Extremes(Recorder& recorder, const ResolvedTrade& trade, const MovingAssets& assets,
             const BumpedMarket& market);

    // It sees every step under continuous monitoring, and none otherwise.
    [[nodiscard]] Watcher watcher() const;

    // Takes in the present prices, under discrete monitoring.
    void observe() const;

    // The block must read that side, which is +1 for `high` and -1 for `low`.
    [[nodiscard]] Quote<Traced> quote(std::size_t block, double side, int asset) const;

    // Starts the block's extremes again, at the present prices.
    void restart(std::size_t block) const;

private:
    struct Tracker {
        std::size_t block;
        double side;
        Array farthest;  // of side * the model price
    };

    // The model price as a tracker keeps it.
    [[nodiscard]] Traced now(const Tracker& tracker, int asset) const;

    Recorder& recorder_;
    const ResolvedTrade& trade_;
    const MovingAssets& assets_;
    std::vector<Tracker> trackers_;
};

}  // namespace optmc
