// What one of a trade's assets takes from the market: its terms, rates, dividends and surface.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "pricing/smile/surface.hpp"
#include "pricing/trades/market_index.hpp"

namespace optmc {

struct AssetMarket {
    // A valid position with the zero rates and the Black vol to its expiry, and no cash dividends.
    // Under local vol its model is the lognormal one. Its exercise is European.
    Position flat{};
    Forwards forwards{};  // in the market's years, and with every dividend after today
    std::optional<FittedSurface> surface{};  // if it gave the vol
    const Underlying* row = nullptr;

    // The forwards with only the dividends up to a time.
    [[nodiscard]] Forwards forwards_to(double time) const;

    // The strike whose Black vol that trade takes.
    [[nodiscard]] double strike_on_surface(const Trade& trade) const;

    // What is doubtful in its surface, for that trade.
    [[nodiscard]] std::vector<Diagnostic> warnings(const Trade& trade,
                                                   const MarketIndex& market) const;
};

// Changes a lone asset's market before a formula reads it.
using AssetMove = std::function<void(AssetMarket& asset)>;

std::size_t asset_count_of(const Trade& trade);

// `position` is the trade's own, or one that stands in for it. Throws InputError.
AssetMarket asset_market(Position position, const Trade& trade, const MarketIndex& market,
                         std::size_t asset, const AssetMove& move = {});

// A digital on the trade's terms, which is valid wherever its model and market are.
Position stand_in_for(const Trade& trade);

}  // namespace optmc
