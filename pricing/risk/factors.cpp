// Builds the underlyings' moves from their vols, drifts and correlations.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "pricing/market/named.hpp"
#include "pricing/require.hpp"
#include "pricing/risk/moves.hpp"

namespace optmc {
namespace {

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

}  // namespace

Moves moves_from(const Factors& factors, const std::vector<std::string>& names,
                 std::uint32_t horizon_days) {
    using std::numbers::log2e;
    const double years = horizon_days / trading_days_a_year;
    std::vector<std::string> given;
    for (const Factor& factor : factors.factors) given.push_back(factor.underlying);
    const std::vector<std::size_t> places = places_of(names, given, "factors");
    for (const std::size_t place : places) validate_factor(factors.factors[place], years);
    const NamedMatrix matrix{given, factors.correlations, "factors"};
    matrix.validate_entries();
    if (given.size() > names.size()) (void)matrix.factor_among(places_of(given, given, "factors"));
    const CholeskyFactor root = matrix.factor_among(places);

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
