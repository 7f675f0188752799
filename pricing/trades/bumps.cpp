// A contract may bend anywhere, and as early as its first date. So its bumps are a share of the
// moves to that date, where a position's (pricing/position/bumps.cpp) can use its payoff's shape.
#include "pricing/trades/bumps.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "pricing/position/bumps.hpp"
#include "pricing/position/prepare_walks.hpp"

namespace optmc {
namespace {

constexpr double share_of_bend = 0.04;
constexpr double share_of_first_period = 0.1;
constexpr double share_of_rest = 0.02;
constexpr int walks_an_asset = 4;

// The share of an asset's vol with which it moves against the asset most like it. Only that much
// smooths a payoff that compares the two.
double share_apart(const ResolvedTrade& trade, std::size_t asset) {
    const double own = smoothing_vol(trade.assets[asset]);
    double least = 1;
    for (std::size_t other = 0; other < trade.assets.size() && own > 0; ++other) {
        if (other == asset) continue;
        const double ratio = smoothing_vol(trade.assets[other]) / own;
        least = std::min(
            least, 1 + ratio * (ratio - 2 * correlation_of(trade.factor.value(), asset, other)));
    }
    return sqrt(std::max(least, 4e-4));
}

// Whether the outcomes have a kink or a jump as one asset's extremes move within `width` of its
// spot.
bool has_level_within(const ResolvedTrade& trade, std::size_t asset, double width,
                      const OutcomesAtExtremes& outcomes) {
    const auto at = [&](double move) {
        std::vector<double> extremes;
        for (const Position& one : trade.assets) extremes.push_back(one.spot);
        extremes[asset] += move;
        return outcomes(extremes);
    };
    const std::vector<double> below = at(-width);
    const std::vector<double> middle = at(0);
    const std::vector<double> above = at(width);
    double slopes = 0;
    double bends = 0;
    for (std::size_t path = 0; path < middle.size(); ++path) {
        const double rise = above[path] - middle[path];
        const double fall = middle[path] - below[path];
        slopes += std::abs(rise) + std::abs(fall) + 1e-12 * std::abs(middle[path]);
        bends += std::abs(rise - fall);
    }
    return bends > slopes / 20;
}

// Today's price is among the extremes. If a bump carried it over a level, it would change every
// path at once, and the difference would be that of the level.
void keep_clear_of_levels(const ResolvedTrade& trade, std::size_t asset,
                          const OutcomesAtExtremes& outcomes, TradeBumps::AssetBumps& bumps) {
    constexpr double narrowest = 0x1p-12;
    if (!has_level_within(trade, asset, 1.5 * bumps.spot, outcomes)) return;
    if (has_level_within(trade, asset, narrowest * bumps.spot, outcomes)) {
        bumps.is_on_level = true;
        bumps.spot /= 4;
        return;
    }
    const double least = narrowest * bumps.spot;
    do {
        bumps.spot /= 2;
    } while (bumps.spot > least && has_level_within(trade, asset, 1.5 * bumps.spot, outcomes));
}

TradeBumps::AssetBumps bumps_of_asset(const ResolvedTrade& trade, std::size_t index) {
    const Position& asset = trade.assets[index];
    const double years = asset.maturity;
    const double to_first_date = years > 0 ? sqrt(trade.timeline[0].time / years) : 1;
    const double bend = spot_reach(asset) * share_apart(trade, index) * to_first_date;
    const double spot = share_of_bend * std::min(spot_reach(asset), 3 * bend);
    const double vol = vol_of(asset);
    const double in_vol =
        share_of_rest * smoothing_vol(asset) * share_apart(trade, index) * one_over(sqrt(years));
    return {.spot = spot,
            .low_vol = std::max(vol - in_vol, 0.0),
            .high_vol = vol + in_vol,
            .bend = bend,
            .is_on_level = smoothing_vol(asset) == 0};
}

}  // namespace

TradeBumps::TradeBumps(const ResolvedTrade& trade, const OutcomesAtExtremes& outcomes)
    : least_spot_(std::numeric_limits<double>::infinity()), least_vols_(least_spot_) {
    const double years = trade.position.maturity;
    double time_share = share_of_rest;
    double rate_reach = 0.5;
    for (int i = 0; i < trade.asset_count(); ++i) {
        AssetBumps& own = assets_.emplace_back(bumps_of_asset(trade, i));
        if (trade.reads_extremes()) keep_clear_of_levels(trade, i, outcomes, own);
        for (int j = 0; j < i; ++j) pairs_.emplace_back(j, i);
        least_spot_ = std::min(least_spot_, own.spot);
        if (own.high_vol > own.low_vol)
            least_vols_ = std::min(least_vols_, own.high_vol - own.low_vol);
        // A strong drift carries the price through its own deviation in a fraction of the time.
        const double deviation = std::max(smoothing_vol(trade.assets[i]), 1e-4);
        time_share = std::min(time_share, share_of_rest * deviation /
                                              std::max(total_drift_of(trade.assets[i]), deviation));
        rate_reach = std::min(rate_reach, deviation);
    }
    time_ = std::min(time_share * years, share_of_first_period * trade.timeline[0].time);
    rate_ =
        share_of_rest * (rate_moves_paths(trade.position) ? rate_reach : 0.05) * one_over(years);
}

BumpedMarket TradeBumps::market(const ResolvedTrade& trade, int walk) const {
    BumpedMarket market(trade);
    const int first_shared = 1 + walks_an_asset * trade.asset_count();
    const double direction = walk % 2 == 1 ? 1 : -1;
    const auto move_spot = [&](int asset) {
        market.assets[asset].spot += direction * assets_[asset].spot;
        if (assets_[asset].is_on_level) market.seen_today[asset] = trade.assets[asset].spot;
    };
    if (walk >= first_shared + 4) {
        const auto [one, other] = pairs_[(walk - first_shared - 4) / 2];
        move_spot(one);
        move_spot(other);
    } else if (walk >= first_shared + 2) {
        for (Position& asset : market.assets) asset.rate += direction * rate_;
    } else if (walk >= first_shared) {
        market.earlier = direction * time_;
    } else if (walk > 0 && (walk - 1) % walks_an_asset < 2) {
        move_spot((walk - 1) / walks_an_asset);
    } else if (walk > 0) {
        const int asset = (walk - 1) / walks_an_asset;
        market.assets[asset] = with_vol(
            market.assets[asset], direction > 0 ? assets_[asset].high_vol : assets_[asset].low_vol);
    }
    return market;
}

std::array<Traced, greek_count> TradeBumps::record_differences(Recorder& recorder,
                                                               const Outcomes& outcome,
                                                               int first_further) const {
    const int count = static_cast<int>(assets_.size());
    if (count == 1) return differences(outcome);
    const int first_shared = 1 + walks_an_asset * count;
    const auto first_of = [](int asset) { return 1 + walks_an_asset * asset; };
    const auto slope = [&](int walk) { return outcome(walk) - outcome(walk + 1); };
    const auto curve = [&](int walk) {
        return (outcome(walk) - outcome(0)) - (outcome(0) - outcome(walk + 1));
    };
    const auto add = [&](const Variable& sum, int channel, const Traced& difference,
                         double weight) {
        recorder.accumulate(first_further + channel, difference);
        sum.set(fma(difference, Traced::constant(weight), sum.get()));
    };
    const auto spot_weight = [&](int asset) { return least_spot_ / assets_[asset].spot; };

    const Variable delta(recorder, 0.0);
    const Variable vega(recorder, 0.0);
    const Variable gamma(recorder, 0.0);
    recorder.repeat(assets_.size(), [&](std::size_t row) {
        const auto i = static_cast<int>(row);
        const double vols = assets_[i].high_vol - assets_[i].low_vol;
        add(delta, 3 * i, slope(first_of(i)), spot_weight(i));
        add(vega, 3 * i + 1, slope(first_of(i) + 2), vols > 0 ? least_vols_ / vols : 0);
        add(gamma, 3 * i + 2, curve(first_of(i)), spot_weight(i) * spot_weight(i));
        return 1;
    });
    // Moving both spots bends the price by both gammas, and by twice the pair's.
    recorder.repeat(pairs_.size(), [&](std::size_t row) {
        const auto [i, j] = pairs_[row];
        const auto pair = static_cast<int>(row);
        const Traced both = curve(first_shared + 4 + 2 * pair);
        const Traced first = curve(first_of(i));
        add(gamma, 3 * count + pair, (both - first) - curve(first_of(j)),
            spot_weight(i) * spot_weight(j));
        return 1;
    });
    return {delta.get(), gamma.get(), vega.get(), -slope(first_shared), slope(first_shared + 2)};
}

std::vector<double> TradeBumps::scales() const {
    std::vector<double> scales{1 / (2 * least_spot_), 1 / least_spot_ / least_spot_,
                               1 / least_vols_, one_over(2 * time_), one_over(2 * rate_)};
    if (assets_.size() == 1) return scales;
    for (const AssetBumps& own : assets_) {
        scales.insert(scales.end(), {1 / (2 * own.spot), one_over(own.high_vol - own.low_vol),
                                     1 / own.spot / own.spot});
    }
    for (const auto& [i, j] : pairs_) scales.push_back(1 / (2 * assets_[i].spot) / assets_[j].spot);
    return scales;
}

}  // namespace optmc
