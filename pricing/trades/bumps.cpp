// A contract may bend anywhere, and as early as its first date. So its bumps are a share of the
// moves to that date, where a position's (pricing/position/bumps.cpp) can use its payoff's shape.
#include "pricing/trades/bumps.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "pricing/position/bumps.hpp"
#include "pricing/position/prepare_walks.hpp"
#include "pricing/trades/exercise_dates.hpp"
#include "pricing/trades/local_steps.hpp"

namespace optmc {
namespace {

constexpr double share_of_bend = 0.04;
// A policy changes its mind on some paths, which makes a narrow bump very noisy.
constexpr double widening_under_a_policy = 3;
constexpr double share_of_first_period = 0.1;
constexpr double share_of_rest = 0.02;
constexpr int walks_an_asset = 4;
constexpr int shared_walks = 4;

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

// The first time at which the price may bend. A right to end early leaves it smooth.
double first_bend_of(const ResolvedTrade& trade) {
    if (trade.most_decisions == 0)
        return std::ranges::find_if(trade.timeline, &TimelineDate::is_own)->time;
    Schedules bending = on_expiry;
    if (trade.has_cliffs) bending |= trade.schedules_with(&TradeBlock::reads_spot);
    if (trade.has_cliffs && reads_own_dates(trade)) bending |= on_dates;
    const auto bends = [&](const TimelineDate& date) { return (date.due & bending) != 0; };
    return std::ranges::find_if(trade.timeline, bends)->time;
}

TradeBumps::AssetBumps bumps_of_asset(const ResolvedTrade& trade, std::size_t index) {
    const Position& asset = trade.assets[index];
    const double years = asset.maturity;
    const bool decides = trade.most_decisions > 0;
    const double first_date = first_bend_of(trade);
    const double to_first_date = years > 0 ? sqrt(first_date / years) : 1;
    const double reach = spot_reach(asset) *
                         (trade.has_escrow() ? trade.forwards[index].pure_spot() / asset.spot : 1);
    const double bend = reach * share_apart(trade, index) * to_first_date;
    const double spot =
        share_of_bend * std::min(decides ? widening_under_a_policy * reach : reach, 3 * bend);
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

double clearance_of(const ResolvedTrade& trade, const OutcomesAtExtremes& outcomes) {
    double least = 1;
    for (int i = 0; i < trade.asset_count() && trade.reads_extremes() && trade.watches_today; ++i) {
        const TradeBumps::AssetBumps usual = bumps_of_asset(trade, i);
        if (usual.is_on_level) continue;
        TradeBumps::AssetBumps clear = usual;
        keep_clear_of_levels(trade, i, outcomes, clear);
        if (clear.is_on_level) return 0;
        if (clear.spot < usual.spot)
            least = std::min(least, 1.5 * clear.spot / spot_reach(trade.assets[i]));
    }
    return least;
}

void BumpedMarket::follow_assets(const ResolvedTrade& trade) {
    for (std::size_t i = 0; i < forwards.size(); ++i) {
        Forwards& own = forwards[i];
        own.spot = assets[i].spot;
        own.rate = trade.forwards[i].rate.shifted((assets[i].rate - trade.position.rate) /
                                                  trade.market_years);
        if (!rate_moves_paths(assets[i])) own.yield = own.rate;
        own.today = -earlier * trade.market_years;
    }
}

double BumpedMarket::discount(const ResolvedTrade& trade, double time) const {
    return trade.is_on_flat_market() ? exp(-assets[0].rate * (time + earlier))
                                     : forwards[0].discount(time * trade.market_years);
}

TradeBumps::TradeBumps(const ResolvedTrade& trade, const OutcomesAtExtremes& outcomes)
    : least_spot_(std::numeric_limits<double>::infinity()), least_vols_(least_spot_) {
    const double years = trade.position.maturity;
    double time_share = share_of_rest;
    double rate_reach = 0.5;
    for (int i = 0; i < trade.asset_count(); ++i) {
        AssetBumps& own = assets_.emplace_back(bumps_of_asset(trade, i));
        if (trade.reads_extremes() && trade.watches_today)
            keep_clear_of_levels(trade, i, outcomes, own);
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
    if (trade.surfaces.empty()) return;

    time_ = std::min(time_, most_local_vol_time_bump(trade));
    const double stretched = local_vol_stretched_years(trade) * trade.market_years;
    surfaces_.resize(assets_.size());
    for (int walk = 1; walk <= walks_an_asset * trade.asset_count() + shared_walks; ++walk) {
        BumpedMarket market(trade);
        move_market(trade, walk, market);
        const int owner = (walk - 1) / walks_an_asset;
        for (int i = 0; i < trade.asset_count(); ++i) {
            if (owner != i && owner < trade.asset_count()) continue;
            const double shift =
                (market.assets[i].vol - trade.assets[i].vol) / sqrt(trade.market_years);
            surfaces_[i].push_back(trade.surfaces[i].moved(market.forwards[i], shift, stretched));
        }
    }
}

BumpedMarket TradeBumps::market(const ResolvedTrade& trade, int walk) const {
    BumpedMarket market(trade);
    move_market(trade, walk, market);
    const int down = 1 - walk % 2;
    for (std::size_t i = 0; i < surfaces_.size(); ++i) {
        const std::array moved{market.assets[i].spot != trade.assets[i].spot,
                               market.assets[i].vol != trade.assets[i].vol, market.earlier != 0,
                               market.assets[i].rate != trade.assets[i].rate};
        const auto kind = std::ranges::find(moved, true) - moved.begin();
        if (kind < std::ssize(moved)) market.surfaces[i] = surfaces_[i][2 * kind + down];
    }
    return market;
}

void TradeBumps::move_market(const ResolvedTrade& trade, int walk, BumpedMarket& market) const {
    const int first_shared = 1 + walks_an_asset * trade.asset_count();
    const double direction = walk % 2 == 1 ? 1 : -1;
    const auto move_spot = [&](int asset) {
        market.holds_decisions = false;
        market.assets[asset].spot += direction * assets_[asset].spot;
        if (assets_[asset].is_on_level) market.seen_today[asset] = trade.assets[asset].spot;
    };
    market.holds_decisions = walk > 0 && !trade.has_cliffs;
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
    market.follow_assets(trade);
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
