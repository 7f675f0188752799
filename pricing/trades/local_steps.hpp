// The steps of local vol from one date of a trade to the next.
#pragma once

#include <map>
#include <optional>

#include "pricing/paths/assets.hpp"
#include "pricing/trades/bumps.hpp"

namespace optmc {

// The fewest equal steps to a maturity, unless the trade gives its `substeps`.
double least_local_vol_steps(double maturity);

// Gamma and theta depend on the shortest smile, so the default has at least so many steps to it.
inline constexpr double least_steps_to_first_expiry = 64;

// Of the quotes of all the trade's assets, in its own years.
double first_expiry_of(const ResolvedTrade& trade);

// The bias that its steps may leave in a trade's price, in standard deviations of the outcome.
double local_vol_bias(const ResolvedTrade& trade);

// The further bias that they may leave in its gammas and its theta, as a share of those.
double local_vol_early_bias(const ResolvedTrade& trade);

// When theta moves today, the steps up to this time share the change.
double local_vol_stretched_years(const ResolvedTrade& trade);

// The most years by which theta may move today.
double most_local_vol_time_bump(const ResolvedTrade& trade);

// Where a recording's table has the local vols, for their sensitivities.
struct LocalVolCells {
    static constexpr std::int32_t first_label = 16;  // after those of CorrelatedDraws

    struct Slice {
        std::size_t asset;
        std::size_t slice;
        int place;  // of its pieces
    };

    // A step that spans several slices takes its length from their vols at the money.
    struct ScaledStep {
        std::size_t asset;
        // The derivative of its `root_step` by each such node, counted through the asset's slices.
        std::vector<std::pair<std::size_t, double>> slopes;
    };

    std::vector<Slice> slices;
    std::vector<ScaledStep> steps;  // by the labels of their `root_step`
};

// It serves one recording, into whose table it puts each slice of local vols once.
class LocalSteps {
public:
    // A rough walk takes one step to a date. It serves to find the size of the outcomes. If `cells`
    // is given it is filled in, and the table's rows do not depend on the forwards.
    LocalSteps(Recorder& recorder, const ResolvedTrade& trade, bool is_rough,
               LocalVolCells* cells = nullptr);

    // Unless the trade watches its prices between the dates, the steps leave out their growth.
    Period to_date(std::size_t index, const BumpedMarket& market);

private:
    WholeCell pieces_of(std::size_t asset, const std::vector<LocalVolSlice>& slices,
                        std::size_t slice);

    Recorder& recorder_;
    const ResolvedTrade& trade_;
    bool is_rough_;
    LocalVolCells* cells_;
    std::map<std::pair<std::size_t, const LocalVolSlice*>, WholeCell> shared_;  // by asset too
};

}  // namespace optmc
