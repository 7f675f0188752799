// Chooses the features of a path's state on which a policy decides, and records them.
#pragma once

#include <functional>
#include <vector>

#include "pricing/exercise/basis.hpp"
#include "pricing/trades/trade_assets.hpp"

namespace optmc {

struct Feature {
    enum Kind {
        level,   // an asset's price, as a logarithm if the model's is, over `initial` if it is read
        rank,    // the highest level, the next and so on; or the lowest, if the contract asks that
        basket,  // the weighted sum of the prices
        amount,  // the offer
        leading,   // the offer if this asset has the first rank, and else 0
        doomed,    // the offer if the price is beyond a barrier that ends the option, and else 0
        variance,  // Heston's: an asset's, or with an index of -1 their sum
        extreme,   // the farthest of the assets' `high` or, with an index of -1, `low`
        state,     // as in Offer
    };

    Kind kind = level;
    int index = 0;

    friend bool operator==(const Feature&, const Feature&) = default;
};

// Each hedge holds the assets behind one of the primary features.
struct RegressorPlan {
    std::vector<Feature> features;
    std::vector<Feature> hedges;
    int ranking_side = 0;
    Basis basis{};
};

// A plan comes out the same again if it is allowed just the columns that it has.
RegressorPlan regressors_of(const ResolvedTrade& trade, int most_columns = Basis::most_columns);

// The prices that a walk has at hand.
struct LivePrices {
    using ByAsset = std::function<Traced(int asset)>;

    const TradeAssets& assets;
    ByAsset initial;
    std::function<ByAsset(double side)> extreme;
};

// The features at one decision. The arguments must outlive it.
class Regressors {
public:
    Regressors(Recorder& recorder, const RegressorPlan& plan, const ResolvedTrade& trade,
               const BumpedMarket& market, const LivePrices& prices);

    [[nodiscard]] std::vector<Traced> features(const Traced& amount, const Offer& offer) const;

    // How much of the asset a hedge holds, as a share of all that it holds.
    [[nodiscard]] Traced share_in(int hedge, int asset) const;

private:
    [[nodiscard]] double reference(int asset) const;
    [[nodiscard]] Traced level_of(int asset) const;
    [[nodiscard]] Traced feature(const Feature& which, const Traced& amount,
                                 const Offer& offer) const;

    template <class Combine>
    [[nodiscard]] Traced over_assets(double neutral, const LivePrices::ByAsset& term,
                                     Combine combine) const;

    Recorder& recorder_;
    const RegressorPlan& plan_;
    const ResolvedTrade& trade_;
    const BumpedMarket& market_;
    const LivePrices& prices_;
    bool is_relative_;  // whether the prices count as shares of `initial`
    Array levels_;      // times the ranking's side, if it has one
    std::vector<Traced> ranks_;
};

}  // namespace optmc
