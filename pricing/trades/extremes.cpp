#include "pricing/trades/extremes.hpp"

#include <algorithm>
#include <limits>

namespace optmc {
namespace {

// As a tracker keeps it. A logarithm is moved out by more than rounding can move it back.
double first_extreme(const Position& asset, std::optional<double> seen, double side,
                     bool is_logarithm) {
    const bool is_farther = seen && side * *seen > side * asset.spot;
    if (!is_logarithm) return side * (is_farther ? *seen : asset.spot);
    return is_farther ? side * log2(*seen / asset.spot) + 0x1p-21 : 0;
}

}  // namespace

Extremes::Extremes(Recorder& recorder, const ResolvedTrade& trade, const TradeAssets& assets,
                   const BumpedMarket& market)
    : recorder_(recorder), trade_(trade), assets_(assets), keeps_prices_(trade.has_escrow()) {
    for (std::size_t block = 0; block < trade.blocks.size(); ++block) {
        if (trade.blocks[block].reads_low)
            trackers_.push_back({block, -1, {recorder, trade.asset_count()}});
        if (trade.blocks[block].reads_high)
            trackers_.push_back({block, 1, {recorder, trade.asset_count()}});
    }
    const bool is_logarithm = is_logarithmic(trade.position.model) && !keeps_prices_;
    const double nothing = is_logarithm ? -100 : -std::numeric_limits<double>::infinity();
    for (const Tracker& tracker : trackers_) {
        recorder.for_each(trade.asset_count(), [&](int asset) {
            const double start = trade.watches_today
                                     ? first_extreme(market.assets[asset], market.seen_today[asset],
                                                     tracker.side, is_logarithm)
                                     : nothing;
            tracker.farthest.set(asset, Traced::constant(start));
        });
    }
}

Traced Extremes::now(const Tracker& tracker, int asset) const {
    const Traced level = keeps_prices_ ? assets_.price(asset) : assets_.quote(asset).model_price;
    return tracker.side > 0 ? level : -level;
}

// The first normal is for the low, if there is one, and the last for the high.
Watcher Extremes::watcher() const {
    const auto see = [this](int asset, const Step<Traced>& step, std::span<const Traced> normals) {
        for (const double side : {-1.0, 1.0}) {
            std::optional<Traced> peak;
            for (const Tracker& tracker : trackers_) {
                if (tracker.side != side) continue;
                if (!peak) {
                    peak = Watch{{}, side, true}.peak(step,
                                                      side < 0 ? normals.front() : normals.back());
                    if (keeps_prices_) peak = assets_.price_on_the_way(asset, *peak * side) * side;
                }
                tracker.farthest.set(asset, max(tracker.farthest.get(asset), *peak));
            }
        }
    };
    return {trade_.bridge_normals(), see};
}

void Extremes::observe() const {
    for (const Tracker& tracker : trackers_) {
        recorder_.for_each(trade_.asset_count(), [&](int asset) {
            tracker.farthest.set(asset, max(tracker.farthest.get(asset), now(tracker, asset)));
        });
    }
}

Traced Extremes::price(std::size_t block, double side, int asset) const {
    const Traced farthest = std::ranges::find_if(trackers_, [&](const Tracker& one) {
                                return one.block == block && one.side == side;
                            })->farthest.get(asset);
    const Traced level = side > 0 ? farthest : -farthest;
    return keeps_prices_ ? level : assets_.price(asset, level);
}

void Extremes::restart(std::size_t block) const {
    for (const Tracker& tracker : trackers_) {
        if (tracker.block != block) continue;
        recorder_.for_each(trade_.asset_count(),
                           [&](int asset) { tracker.farthest.set(asset, now(tracker, asset)); });
    }
}

}  // namespace optmc
