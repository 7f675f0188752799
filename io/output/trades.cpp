// What the output says of a trade, beyond what it says of any position.
#include "io/output/trades.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>

#include "io/trades/assets.hpp"

namespace optmc::io {

std::optional<Contract> paying_contract(const Trade& trade) {
    const Payoff payoff = trade.position.payoff;
    return trade.contract || !is_contract(payoff) ? trade.contract : built_in_contract(payoff);
}

bool has_own(Field term, const Trade& trade) {
    const Position& position = trade.position;
    if (term == Field::type) {
        const auto contract = paying_contract(trade);
        return !contract || contract->uses_type();
    }
    if (term == Field::payoff) return !trade.contract;
    if (asset_terms[index_of(term)]) {
        return trade.underlyings.empty() && is_used(term, position);
    }
    const PositionField& row = position_fields.at(index_of(term));
    if (!row.is_stored()) return false;
    const std::optional<double> value = row.member.get(position);
    return value && !std::isnan(*value);
}

std::vector<double> weights_in_force(const Trade& trade) {
    const auto contract = paying_contract(trade);
    const auto takes_them = [](const ContractTerm& term) { return term.name == "weights"; };
    if (!trade.weights.empty() || !contract ||
        std::ranges::none_of(contract->terms(), takes_them)) {
        return trade.weights;
    }
    std::vector<double> equal(std::max<std::size_t>(trade.underlyings.size(), 1));
    std::ranges::fill(equal, 1 / static_cast<double>(equal.size()));
    return equal;
}

std::vector<Position> assets_in_market(const Trade& trade, const MarketData& market) {
    std::vector<Position> assets;
    for (const std::string& name : trade.underlyings) {
        const Underlying& asset = *std::ranges::find(market.underlyings, name, &Underlying::name);
        assets.push_back({.spot = asset.spot,
                          .vol = asset.vol,
                          .dividend = asset.dividend,
                          .foreign_rate = asset.foreign_rate,
                          .model = trade.position.model,
                          .v0 = asset.v0,
                          .kappa = asset.kappa,
                          .theta = asset.theta,
                          .xi = asset.xi,
                          .rho = asset.rho,
                          .jump_intensity = asset.jump_intensity,
                          .jump_mean = asset.jump_mean,
                          .jump_vol = asset.jump_vol});
    }
    return assets;
}

bool is_asset_term(Field term, Model model) {
    return asset_terms[index_of(term)] && is_used(term, {.model = model});
}

std::vector<std::string> dates_of(std::span<const CashFlow> flows, const DatedTrade* trade) {
    std::vector<std::string> dates;
    for (const CashFlow& flow : flows) {
        if (trade == nullptr || !trade->calendar.contains(flow.time)) return {};
        dates.push_back(format_date(trade->calendar.at(flow.time)));
    }
    return dates;
}

}  // namespace optmc::io
