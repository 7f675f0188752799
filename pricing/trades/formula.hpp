// A trade's price and Greeks by formula, where it has one, and the vol that a premium implies.
#pragma once

#include <optional>
#include <vector>

#include "pricing/analytic/black.hpp"
#include "pricing/analytic/implied.hpp"
#include "pricing/trades/asset_market.hpp"

namespace optmc {

struct FormulaFigures {
    double price = 0;
    std::optional<GreekValues> greeks{};  // if they were asked for, and there is a formula for them
    std::vector<Diagnostic> warnings{};   // about the market that it was given
};

// In the trade's years. They may leave out the expiry.
std::vector<double> bermudan_dates_of(const Trade& trade);

// The figures of a valid trade that a result reports as `closed_form`. They are finite.
std::optional<FormulaFigures> formula_of(const Trade& trade, const MarketIndex& market,
                                         bool with_greeks, const AssetMove& move = {});

// The vol at which that price is the premium. The valid trade's own vol plays no part.
ImpliedVol implied_vol_of(const Trade& trade, const MarketIndex& market, double premium);

}  // namespace optmc
