#include "pricing/risk/factor_rows.hpp"

#include <algorithm>
#include <map>
#include <numbers>
#include <set>

#include "pricing/require.hpp"

namespace optmc {
namespace {

constexpr std::uint32_t most_horizon_days = 2520;
constexpr std::string_view way_suffix = "\n(its way)";  // no name in a file has a line break

struct Needs {
    bool vol = false;
    bool way = false;
};

std::set<std::string_view> names_in(const RiskRequest& request) {
    if (const auto* const history = std::get_if<History>(&request.moves))
        return {history->underlyings.begin(), history->underlyings.end()};
    std::set<std::string_view> names;
    for (const Factor& factor : std::get<Factors>(request.moves).factors)
        names.insert(factor.underlying);
    return names;
}

// Adds factors that are independent of all others, and whose moves are standard normals.
Factors with_normals(const Factors& given, std::span<const std::string> names, double years) {
    const std::size_t before = given.factors.size();
    const std::size_t size = before + names.size();
    const bool has_matrix = given.correlations.size() == before * before;
    if (!has_matrix && (before > 1 || !given.correlations.empty()))
        return given;  // it will be refused
    Factors all{given.factors, std::vector<double>(size * size)};
    const double vol = std::numbers::ln2 / sqrt(years);
    for (const std::string& name : names) all.factors.push_back({name, vol, vol * vol / 2});
    for (std::size_t i = 0; i < size; ++i) {
        all.correlations[i * size + i] = 1;
        if (has_matrix && i < before)
            std::copy_n(&given.correlations[i * before], before, &all.correlations[i * size]);
    }
    return all;
}

}  // namespace

FactorRows::FactorRows(std::span<const BookEntry> book, std::span<const Exposure> exposures,
                       const RiskRequest& request) {
    const std::uint32_t days = request.horizon_days;
    require(days >= 1 && days <= most_horizon_days, "horizon_days", days, "1 to 2520 trading days");
    const auto* const simulated = std::get_if<Factors>(&request.moves);
    std::map<std::string_view, Needs> needs;
    for (std::size_t i = 0; i < book.size(); ++i) {
        const Exposure& exposure = exposures[i];
        for (const std::string& name : underlyings_of(book[i])) {
            Needs& own = needs[name];
            own.vol = own.vol || exposure.has_vol;
            own.way = own.way || (simulated != nullptr && !exposure.has_legs &&
                                  exposure.trade->watching_gap(
                                      exposure.trade->years_within(days / trading_days_a_year)));
        }
        if (!book[i].conversion.pair.empty()) needs.try_emplace(book[i].conversion.pair);
    }

    const std::set<std::string_view> given = names_in(request);
    std::vector<std::string> ways;
    for (auto& [name, own] : needs) {
        underlyings.emplace_back(name);
        const std::string vol = fmt::format("{}{}", name, vol_suffix);
        own.vol = own.vol && given.contains(vol) && !needs.contains(vol);
        if (own.vol) factors.push_back(vol);
        if (own.way) ways.push_back(fmt::format("{}{}", name, way_suffix));
    }
    factors.insert(factors.end(), underlyings.begin(), underlyings.end());
    factors.insert(factors.end(), ways.begin(), ways.end());
    std::ranges::sort(factors);
    moves = simulated == nullptr ? moves_from(std::get<History>(request.moves), factors, days)
            : ways.empty()       ? moves_from(*simulated, factors, days)
                           : moves_from(with_normals(*simulated, ways, days / trading_days_a_year),
                                        factors, days);

    for (const std::string& factor : factors) underlying_of_factor_.push_back(index_of(factor));
    std::map<std::string_view, int> row_of;
    for (const Moves::Row& row : moves.underlyings)
        row_of.emplace(factors[row.name], row_of.size());
    for (const auto& [name, own] : needs) {
        rows.push_back({.spot = row_of.at(name),
                        .vol = own.vol ? row_of.at(fmt::format("{}{}", name, vol_suffix)) : -1,
                        .way = own.way ? row_of.at(fmt::format("{}{}", name, way_suffix)) : -1});
    }
}

std::size_t FactorRows::index_of(const std::string& underlying) const {
    return std::ranges::lower_bound(underlyings, underlying) - underlyings.begin();
}

}  // namespace optmc
