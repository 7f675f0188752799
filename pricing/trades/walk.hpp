// Records a trade's program: its assets' moves, date by date, and its contract's blocks.
#pragma once

#include <optional>
#include <vector>

#include "pricing/trades/bumps.hpp"
#include "pricing/trades/control.hpp"
#include "pricing/trades/decisions.hpp"

namespace optmc {

// A contract's totals: the faults at each site, then each listed date's payments and stops, and
// then the paths that end at each decision.
struct TotalsLayout {
    int sites = 0;
    std::vector<int> places;  // of each date's two, or -1 if it has none
    int first_decision = 0;
    int count = 0;
};

// No date has any if the contract pays at expiry alone, as the outcome then is the payment.
TotalsLayout totals_of(const ResolvedTrade& trade);

struct TradePlan {
    Programmed recipe{};  // with no totals, faults and cash flows are not counted
    double unit = 1;
    std::optional<TradeControl> control{};
    std::optional<TradeBumps> bumps{};
    std::vector<double> held_extremes{};  // if given, each asset's `low` and `high` stay at these
    Purpose purpose = Purpose::pricing;
    std::shared_ptr<const Policy> policy{};  // its hedges are the control variate, if one is wanted
    int most_columns = Basis::most_columns;  // of one that is still to be trained
};

Recording record_trade(const ResolvedTrade& trade, const TradePlan& plan);

// The program that trains a policy, and that policy with no fit yet.
std::pair<Recording, Policy> record_training(const ResolvedTrade& trade, double unit,
                                             int most_columns);

struct ReverseRecording : Recording {
    LocalVolCells local_vols;
    std::optional<int> factor;  // as in CorrelatedDraws::shared_factor
};

// The program that a reverse pass is derived from. Any market that is near the trade's own gives
// the same instructions, and a table of the same shape.
ReverseRecording record_for_reverse(const ResolvedTrade& trade, double unit,
                                    std::shared_ptr<const Policy> policy,
                                    const BumpedMarket& market);

// A program with the same draws and no output. It accumulates each price in a channel of its own:
// on each of the trade's own dates, and then asset by asset.
Recording record_prices(const ResolvedTrade& trade, int first_channel);

}  // namespace optmc
