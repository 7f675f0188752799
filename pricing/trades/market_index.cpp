#include "pricing/trades/market_index.hpp"

#include <fmt/ranges.h>

#include <algorithm>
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

MarketIndex::MarketIndex(const MarketData& market, const Elapsed* elapsed)
    : market_(market), elapsed_(elapsed) {
    for (const Underlying& underlying : market.underlyings) {
        if (underlyings_.emplace(underlying.name, &underlying).second) continue;
        refuse("market", fmt::format("the underlying '{}' twice", underlying.name),
               "each underlying once");
    }
    for (const Curve& curve : market.curves) {
        require(curves_.emplace(curve.currency, Rates(curve)).second, "curves",
                fmt::format("a second curve for '{}'", curve.currency), "one for each currency");
    }
    require(curves_.size() == 1 || !curves_.contains(""), "curves",
            "a curve with no currency beside others", "a currency for each");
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

const Underlying& MarketIndex::underlying(const std::string& name, const char* field) const {
    const auto found = underlyings_.find(name);
    if (found == underlyings_.end()) {
        throw InputError({.code = "missing",
                          .field = field,
                          .message = fmt::format("the market has no underlying '{}': add it, "
                                                 "under the same name as in the trade",
                                                 name)});
    }
    return *found->second;
}

const Rates& MarketIndex::curve_of(const std::string& currency) const {
    const bool any_will_do = curves_.contains("") || (currency.empty() && curves_.size() == 1);
    const auto found = any_will_do ? curves_.begin() : curves_.find(currency);
    if (found != curves_.end()) return found->second;
    std::vector<std::string_view> known;
    for (const auto& [name, rates] : curves_) known.push_back(name);
    if (currency.empty()) {
        refuse_missing("currency",
                       fmt::format("that of one of the curves: {}", fmt::join(known, ", ")));
    }
    throw InputError({.code = "missing",
                      .field = "currency",
                      .message = fmt::format(
                          "the curves have no pillar for '{}', only for {}: add its curve, or "
                          "give the trade a rate of its own",
                          currency, fmt::join(known, ", "))});
}

std::string MarketIndex::currency_of(const Rates& curve) const {
    const auto is_it = [&](const auto& one) { return one.second.has_curve_of(curve); };
    return std::string{std::ranges::find_if(curves_, is_it)->first};
}

std::string MarketIndex::date_at(double time) const {
    using namespace std::chrono;
    const auto count = static_cast<int>(std::round(time * 365));
    if (!market_.today) return fmt::format("the day {} days from today", count);
    const year_month_day date{sys_days{*market_.today} + days{count}};
    return fmt::format("{}-{:02}-{:02}", int{date.year()}, unsigned{date.month()},
                       unsigned{date.day()});
}

Position with_terms_of(const Underlying& underlying, Position position) {
    for (const auto& [field, get] : market_fields) {
        const std::optional<double> value = get(underlying);
        if (value && field.is_used_by(position)) field.member.set(position, *value);
    }
    return position;
}

std::vector<const PositionField*> market_fields_of(const Position& position) {
    std::vector<const PositionField*> fields;
    for (const auto& [field, get] : market_fields) {
        if (field.is_used_by(position) && field.member.get(position)) fields.push_back(&field);
    }
    return fields;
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
