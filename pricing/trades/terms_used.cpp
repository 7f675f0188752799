#include "pricing/trades/terms_used.hpp"

#include <cmath>

#include "pricing/trades/asset_market.hpp"

namespace optmc {

TermsUsed terms_used(const Trade& trade, const MarketIndex& market) {
    TermsUsed used;
    const double expiry = trade.position.maturity * trade.market_years;
    for (std::size_t i = 0; i < asset_count_of(trade); ++i) {
        const AssetMarket asset = asset_market(stand_in_for(trade), trade, market, i);
        const Position& flat = asset.flat;
        const bool has_vol = !std::isnan(flat.vol) && !trade.linear_type;
        used.rate = flat.rate;
        used.assets.push_back({.underlying = asset.row != nullptr ? asset.row->name : "",
                               .spot = flat.spot,
                               .forward = asset.forwards_to(expiry).forward(expiry),
                               .vol = has_vol ? std::optional{flat.vol} : std::nullopt,
                               .foreign_rate = flat.foreign_rate,
                               .surface = asset.surface});
    }
    return used;
}

Forwards forwards_of(const Trade& trade, const MarketIndex& market, std::size_t asset) {
    return asset_market(stand_in_for(trade), trade, market, asset).forwards;
}

}  // namespace optmc
