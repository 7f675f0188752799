// What the output says of a trade, beyond what it says of any position.
#include "io/output/trades.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>

#include "io/fields/trade_terms.hpp"
#include "io/trades/assets.hpp"
#include "pricing/position/forward.hpp"
#include "pricing/trades/market_index.hpp"

namespace optmc::io {
namespace {

Position with_terms_used(Position position, const AssetTermsUsed& asset) {
    position.vol = asset.vol.value_or(required);
    position.foreign_rate = asset.foreign_rate;
    return position;
}

}  // namespace

std::optional<Contract> paying_contract(const Trade& trade) {
    return trade.contract ? trade.contract : built_in_of(trade.position.payoff);
}

bool has_own(Field term, const Trade& trade) {
    const Position& position = trade.position;
    if (trade.linear_type && (term == Field::payoff || term == Field::vol)) return false;
    if (term == Field::type) {
        const auto contract = paying_contract(trade);
        return !contract || contract->uses_type();
    }
    if (term == Field::payoff) return !trade.contract;
    if (term == Field::exercise) return !trade.contract || !trade.contract->uses_exercise();
    if (term == Field::monitoring) return monitoring_in_force(trade).has_value();
    if (asset_terms[index_of(term)]) {
        return trade.underlyings.empty() && is_asset_term(term, position.model);
    }
    const PositionField& row = position_fields.at(index_of(term));
    if (!row.is_stored()) return false;
    const std::optional<double> value = row.member.get(position);
    return value && !std::isnan(*value);
}

std::vector<double> weights_in_force(const Trade& trade) {
    const auto contract = paying_contract(trade);
    const ContractTerm* const term = contract ? term_of(*contract, "weights") : nullptr;
    if (!trade.weights.empty() || term == nullptr || term->has_default) return trade.weights;
    std::vector<double> equal(std::max<std::size_t>(trade.underlyings.size(), 1));
    std::ranges::fill(equal, 1 / static_cast<double>(equal.size()));
    return equal;
}

std::optional<Monitoring> monitoring_in_force(const Trade& trade) {
    if (!trade.contract || !trade.contract->uses_extremes()) return trade.position.monitoring;
    return trade.position.monitoring.value_or(Monitoring::continuous);
}

Position as_priced(Position position, const TermsUsed* used) {
    if (used == nullptr) return position;
    position.rate = used->rate;
    return used->assets.size() == 1 ? with_terms_used(position, used->assets[0]) : position;
}

double forward_used(const Position& position, const TermsUsed* used) {
    if (used == nullptr) return position.spot * std::exp(carry_of(position) * position.maturity);
    return used->assets.size() == 1 ? used->assets[0].forward : required;
}

std::vector<Position> assets_in_market(const Trade& trade, const MarketData& market,
                                       const TermsUsed& used) {
    std::vector<Position> assets;
    for (const std::string& name : trade.underlyings) {
        const Underlying& asset = *std::ranges::find(market.underlyings, name, &Underlying::name);
        assets.push_back(
            with_terms_used(with_terms_of(asset, trade.position), used.assets.at(assets.size())));
    }
    return assets;
}

bool is_asset_term(Field term, Model model) {
    if (term == Field::vol && model == Model::local_vol) return true;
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
