#include "pricing/trades/market_index.hpp"

#include <cmath>

#include "pricing/market/named.hpp"
#include "pricing/position/fields.hpp"
#include "pricing/require.hpp"

namespace optmc {
namespace {

struct MarketField {
    const PositionField& field;
    std::optional<double> (*get)(const Underlying& underlying);
};

template <auto Pointer>
std::optional<double> value_in(const Underlying& underlying) {
    return underlying.*Pointer;
}

constexpr std::array market_fields{
    MarketField{position_field("spot"), value_in<&Underlying::spot>},
    MarketField{position_field("vol"), value_in<&Underlying::vol>},
    MarketField{position_field("dividend"), value_in<&Underlying::dividend>},
    MarketField{position_field("foreign_rate"), value_in<&Underlying::foreign_rate>},
    MarketField{position_field("v0"), value_in<&Underlying::v0>},
    MarketField{position_field("kappa"), value_in<&Underlying::kappa>},
    MarketField{position_field("theta"), value_in<&Underlying::theta>},
    MarketField{position_field("xi"), value_in<&Underlying::xi>},
    MarketField{position_field("rho"), value_in<&Underlying::rho>},
    MarketField{position_field("jump_intensity"), value_in<&Underlying::jump_intensity>},
    MarketField{position_field("jump_mean"), value_in<&Underlying::jump_mean>},
    MarketField{position_field("jump_vol"), value_in<&Underlying::jump_vol>}};

NamedMatrix matrix_of(const Correlations& given) {
    return {given.underlyings, given.values, "correlations"};
}

}  // namespace

MarketIndex::MarketIndex(const MarketData& market) : market_(market) {
    for (const Underlying& underlying : market.underlyings) {
        if (underlyings_.emplace(underlying.name, &underlying).second) continue;
        refuse("market", fmt::format("the underlying '{}' twice", underlying.name),
               "each underlying once");
    }
    const std::vector<std::string>& names = market.correlations.underlyings;
    if (const std::optional<double> common = market.correlation) {
        require(std::abs(*common) <= 1, "correlation", *common, "a correlation from -1 to 1");
        require(names.empty(), "correlation", fmt::format("{} beside a matrix", *common),
                "either one correlation for every pair, or the matrix");
    }
    const std::vector<std::size_t> places = places_of(names, names, "correlations");
    matrix_of(market.correlations).validate_entries();
    (void)matrix_of(market.correlations).factor_among(places);
}

Position MarketIndex::on_underlying(Position position, const std::string& name) const {
    const auto found = underlyings_.find(name);
    if (found == underlyings_.end()) {
        throw InputError({.code = "missing",
                          .field = "underlyings",
                          .message = fmt::format("the market has no underlying '{}': add it, "
                                                 "under the same name as in the trade",
                                                 name)});
    }
    return with_terms_of(*found->second, position);
}

Position with_terms_of(const Underlying& underlying, Position position) {
    for (const auto& [field, get] : market_fields) {
        const std::optional<double> value = get(underlying);
        if (value && field.is_used_by(position)) field.member.set(position, *value);
    }
    return position;
}

CholeskyFactor MarketIndex::factor_of(const std::vector<std::string>& names) const {
    const std::size_t size = names.size();
    if (const std::optional<double> common = market_.correlation) {
        const double least = -1 / static_cast<double>(size - 1);
        require(*common >= least, "correlation",
                fmt::format("{} among {} underlyings", *common, size),
                fmt::format("{:.6g} or more, as they cannot all oppose each other further", least));
        const std::vector<double> values(size * size, *common);
        return NamedMatrix{names, values, "correlation"}.factor_among(
            places_of(names, names, "underlyings"));
    }
    const Correlations& given = market_.correlations;
    if (given.underlyings.empty()) {
        refuse_missing(
            "correlations",
            "a matrix of the underlyings' correlations, or one correlation for every pair");
    }
    return matrix_of(given).factor_among(places_of(names, given.underlyings, "correlations"));
}

void refuse_own_market_fields(const Position& position) {
    for (const auto& [field, get] : market_fields) {
        if (!field.is_set_in(position)) continue;
        throw InputError(
            {.code = "unused",
             .field = std::string{field.name},
             .message = fmt::format("{} is not used by a trade with underlyings, which takes it "
                                    "from the market: leave it out",
                                    field.text_in(position))});
    }
}

}  // namespace optmc
