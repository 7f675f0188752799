// What a trade takes from its market. Nothing here simulates, and every function throws InputError
// for a trade that `validate` would refuse for its market.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "pricing/smile/surface.hpp"
#include "pricing/trades/market_index.hpp"

namespace optmc {

struct AssetTermsUsed {
    std::string underlying{};
    double spot = 0;
    double forward = 0;  // at expiry
    // From a surface it is Black's at the strike, or else at the forward. Heston has none.
    std::optional<double> vol{};
    std::optional<double> foreign_rate{};
    std::optional<FittedSurface> surface{};  // if the trade uses one
};

struct TermsUsed {
    double rate = 0;  // the zero rate to expiry
    std::vector<AssetTermsUsed> assets{};
};

TermsUsed terms_used(const Trade& trade, const MarketIndex& market);

// The forwards of one of the trade's assets, with all its dividends after today. Their times are
// the market's.
Forwards forwards_of(const Trade& trade, const MarketIndex& market, std::size_t asset = 0);

}  // namespace optmc
