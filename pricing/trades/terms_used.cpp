#include "pricing/trades/terms_used.hpp"

#include <cmath>

#include "pricing/analytic/closed_form.hpp"
#include "pricing/trades/checks.hpp"
#include "pricing/trades/flat.hpp"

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

std::optional<Position> flat_equivalent(const Trade& trade, const MarketIndex& market) {
    check_members(trade);
    const auto twin = trade.linear_type ? std::nullopt : twin_of(trade, market);
    return twin ? std::optional{twin->position} : std::nullopt;
}

std::optional<double> closed_form_price(const Trade& trade, const MarketIndex& market) {
    if (trade.linear_type) return as_position(trade, market).value().beyond.linear.value().price;
    const std::optional<Position> flat = flat_equivalent(trade, market);
    return flat ? closed_form_price(*flat) : std::nullopt;
}

Forwards forwards_of(const Trade& trade, const MarketIndex& market, std::size_t asset) {
    return asset_market(stand_in_for(trade), trade, market, asset).forwards;
}

}  // namespace optmc
