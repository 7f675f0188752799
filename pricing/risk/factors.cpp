// Builds the underlyings' moves from their vols, drifts and correlations.
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

#include "pricing/market/correlation.hpp"
#include "pricing/require.hpp"
#include "pricing/risk/moves.hpp"

namespace optmc {
namespace {

constexpr double slack = 1e-9;  // allows for correlations that were rounded when printed

void validate_factor(const Factor& factor, double years) {
    const auto check = [&](bool holds, const char* name, double value, const char* allowed) {
        if (holds) return;
        refuse("factors", fmt::format("a {} of {} for '{}'", name, value, factor.underlying),
               allowed);
    };
    check(factor.vol >= 0 && factor.vol * sqrt(years) <= 3, "vol", factor.vol,
          "0 or more, with vol * sqrt(horizon in years) at most 3");
    check(std::abs(factor.drift * years) <= 5, "drift", factor.drift,
          "one whose product with the horizon in years is within -5 to 5");
}

void validate_correlations(const Factors& given) {
    const std::size_t size = given.factors.size();
    if (size == 1 && given.correlations.empty()) return;
    require(given.correlations.size() == size * size, "factors",
            fmt::format("a list of {} correlations", given.correlations.size()),
            fmt::format("{0} rows of {0}", size));
    for (std::size_t i = 0; i < size; ++i) {
        for (std::size_t j = 0; j < size; ++j) {
            const double value = given.correlations[i * size + j];
            const double mirror = given.correlations[j * size + i];
            const auto refuse_it = [&](std::string_view allowed) {
                refuse("factors",
                       fmt::format("a correlation of {} between '{}' and '{}'", value,
                                   given.factors[i].underlying, given.factors[j].underlying),
                       allowed);
            };
            if (!(std::abs(value) <= 1 + slack)) refuse_it("-1 to 1");
            if (i == j && value < 1 - slack) refuse_it("1 for an underlying with itself");
            if (std::abs(value - mirror) > slack) {
                refuse_it(fmt::format("the same as the other way round, which is {}", mirror));
            }
        }
    }
}

CholeskyFactor factor_among(const Factors& given, const std::vector<std::size_t>& places) {
    const std::size_t size = given.factors.size();
    std::vector<double> matrix;
    matrix.reserve(places.size() * places.size());
    for (const std::size_t i : places) {
        for (const std::size_t j : places) {
            matrix.push_back(
                i == j ? 1
                       : (given.correlations[i * size + j] + given.correlations[j * size + i]) / 2);
        }
    }
    std::optional<CholeskyFactor> factor = cholesky(matrix, places.size());
    if (!factor) {
        throw InputError(
            "factors",
            fmt::format("no underlyings can have these correlations: the matrix's smallest "
                        "eigenvalue is {:.6g}, and it must be 0 or more",
                        smallest_eigenvalue(matrix, places.size())));
    }
    return std::move(*factor);
}

}  // namespace

std::vector<std::size_t> places_of(const std::vector<std::string>& wanted,
                                   const std::vector<std::string>& given, const char* field) {
    require(given.size() <= max_underlyings, field,
            fmt::format("a list of {} underlyings", given.size()), "at most 5000");
    std::map<std::string_view, std::size_t> by_name;
    for (const std::string& name : given) {
        if (!by_name.emplace(name, by_name.size()).second) {
            refuse(field, fmt::format("the underlying '{}' twice", name), "each underlying once");
        }
    }
    std::vector<std::size_t> places;
    std::vector<std::string_view> missing;
    for (const std::string& name : wanted) {
        if (const auto found = by_name.find(name); found != by_name.end()) {
            places.push_back(found->second);
        } else {
            missing.push_back(name);
        }
    }
    if (missing.empty()) return places;
    const std::size_t shown = std::min<std::size_t>(missing.size(), 10);
    throw InputError(
        field,
        fmt::format(
            "nothing is given for the book's underlying '{}'{}: add it, under the "
            "same name as in the book",
            fmt::join(std::span(missing).first(shown), "', '"),
            shown < missing.size() ? fmt::format(" and {} more", missing.size() - shown) : ""));
}

Moves moves_from(const Factors& factors, const std::vector<std::string>& names,
                 std::uint32_t horizon_days) {
    using std::numbers::log2e;
    const double years = horizon_days / trading_days_a_year;
    std::vector<std::string> given;
    for (const Factor& factor : factors.factors) given.push_back(factor.underlying);
    const std::vector<std::size_t> places = places_of(names, given, "factors");
    for (const std::size_t place : places) validate_factor(factors.factors[place], years);
    validate_correlations(factors);
    if (given.size() > names.size()) factor_among(factors, places_of(given, given, "factors"));
    const CholeskyFactor root = factor_among(factors, places);

    Moves moves;
    moves.normals = static_cast<int>(root.rank);
    for (std::size_t row = 0; row < names.size(); ++row) {
        if (row % band_size == 0) {
            const std::size_t normals = std::min(row + band_size, root.rank);
            moves.bands.push_back({.drifts = {},
                                   .first_weight = static_cast<std::uint32_t>(moves.weights.size()),
                                   .normals = static_cast<std::uint32_t>(normals)});
            moves.weights.resize(moves.weights.size() + normals * band_size);
        }
        const Factor& factor = factors.factors[places[root.order[row]]];
        const double drift = (factor.drift - factor.vol * factor.vol / 2) * years * log2e;
        const double deviation = factor.vol * sqrt(years) * log2e;
        Band& band = moves.bands.back();
        band.drifts[row % band_size] = drift;
        for (std::size_t j = 0; j < root.rows[row].size(); ++j) {
            moves.weights[band.first_weight + j * band_size + row % band_size] =
                deviation * root.rows[row][j];
        }
        moves.underlyings.push_back({.name = root.order[row],
                                     .mean = drift,
                                     .deviation = deviation,
                                     .highest = drift + 8 * deviation});
    }
    return moves;
}

}  // namespace optmc
