// The bumped markets whose finite differences, on the same draws, give a trade's Greeks.
#pragma once

#include <array>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "pricing/paths/prepared.hpp"
#include "pricing/paths/walks.hpp"
#include "pricing/trades/resolved.hpp"

namespace optmc {

// The market of one walk. `initial`, the terms and the dates stay where they are.
struct BumpedMarket {
    explicit BumpedMarket(const ResolvedTrade& trade)
        : assets(trade.assets),
          seen_today(assets.size()),
          forwards(trade.forwards),
          drops(trade.drops),
          surfaces(trade.surfaces) {
        follow_assets(trade);
    }

    // Gives the forwards the moves of the spots, the rate and today.
    void follow_assets(const ResolvedTrade& trade);

    // The time is from the trade's own today.
    [[nodiscard]] double discount(const ResolvedTrade& trade, double time) const;

    std::vector<Position> assets;
    std::vector<std::optional<double>> seen_today;  // a price that counts among an asset's extremes
    double earlier = 0;                             // how many years today has moved back
    bool holds_decisions = false;    // whether each path ends early where it did in the first walk
    std::vector<Forwards> forwards;  // these three are as in ResolvedTrade
    std::vector<std::vector<CashDividend>> drops;
    std::vector<FittedSurface> surfaces;
};

// Returns the outcomes of a few fixed paths on which each asset's `low` and `high` are held at a
// price.
using OutcomesAtExtremes = std::function<std::vector<double>(const std::vector<double>& prices)>;

// How far the spots are from the nearest level of `low` or `high`, in standard deviations. It is 0
// on a level, and 1 if none is within a bump.
double clearance_of(const ResolvedTrade& trade, const OutcomesAtExtremes& outcomes);

// The walks are the trade's own; each asset's four, as in bump::Walk; those of time and the rate;
// and for each pair of assets, one with both spots up and one with both down.
//
// With several assets, the further channels have each one's delta, vega and gamma, and then each
// pair's gamma. The trade's own delta, gamma and vega are their sums.
class TradeBumps {
public:
    struct AssetBumps {
        double spot;
        double low_vol;
        double high_vol;
        double bend;  // the distance in the spot over which the price may bend
        // The price may have no derivative at this very spot. A bump then does not undo today's
        // hit.
        bool is_on_level;
    };

    TradeBumps(const ResolvedTrade& trade, const OutcomesAtExtremes& outcomes);

    static int walks_for(int assets) { return 5 + 4 * assets + assets * (assets - 1); }
    static int further_for(int assets) {
        return assets == 1 ? 0 : 3 * assets + assets * (assets - 1) / 2;
    }

    [[nodiscard]] BumpedMarket market(const ResolvedTrade& trade, int walk) const;

    // Records the further channels, and returns the trade's own five.
    [[nodiscard]] std::array<Traced, greek_count> record_differences(Recorder& recorder,
                                                                     const Outcomes& outcome,
                                                                     int first_further) const;

    // Each turns a channel's difference into a Greek: the trade's five, and then the further ones.
    [[nodiscard]] std::vector<double> scales() const;

    [[nodiscard]] const std::vector<AssetBumps>& assets() const { return assets_; }
    [[nodiscard]] const std::vector<std::pair<int, int>>& pairs() const { return pairs_; }
    [[nodiscard]] double time() const { return time_; }

private:
    void move_market(const ResolvedTrade& trade, int walk, BumpedMarket& market) const;

    std::vector<AssetBumps> assets_;
    std::vector<std::pair<int, int>> pairs_;
    double least_spot_;  // the sums are in multiples of the smallest bumps
    double least_vols_;
    double time_;
    double rate_;
    // Under local vol: for each asset, its surface after each of its own bumps and the shared ones.
    std::vector<std::vector<FittedSurface>> surfaces_;
};

}  // namespace optmc
