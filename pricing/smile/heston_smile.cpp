#include "pricing/smile/heston_smile.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>

#include "pricing/analytic/formulas.hpp"
#include "pricing/analytic/implied_total_vol.hpp"

namespace optmc::smile {
namespace {

constexpr std::size_t most_fourier_nodes = 3000;

// `price` is that of the option out of the money, over sqrt(F K).
double total_vol_of_price(double k, double price) {
    const double log_price = std::log(std::max(least_heston_price, price));
    return analytic::black_total_vol(std::abs(k), std::min(log_price, -std::abs(k) / 2 - 1e-9));
}

}  // namespace

std::optional<double> heston_total_vol(Position model, double k) {
    model.spot = std::exp(-k / 2);
    model.strike = std::exp(k / 2);
    model.rate = 0;
    model.type = k > 0 ? OptionType::call : OptionType::put;
    const std::optional<double> price = analytic::heston_price(model);
    if (!price) return std::nullopt;
    return total_vol_of_price(k, *price);
}

// Lewis's integral as a correction to Black's price, by the trapezoid rule. Its error is the
// correction at a strike that is 2 pi / step away, so that distance must outreach the tails.
std::vector<double> heston_total_vols(const Position& model, std::span<const double> ks) {
    const double variance = analytic::mean_total_variance(model);
    const double farthest = std::max(std::abs(ks.front()), std::abs(ks.back()));
    const double reach =
        farthest + 12 * std::sqrt(variance) + std::min(25 * model.xi * model.maturity, 50.0);
    const double step = 2 * std::numbers::pi / reach;
    std::vector<std::complex<double>> terms;
    while (terms.size() < most_fourier_nodes) {
        const double u = step * static_cast<double>(terms.size());
        const double q = u * u + 0.25;
        const std::complex<double> heston = analytic::heston_transform(model, u);
        const double lognormal = std::exp(-variance * q / 2);
        terms.push_back((heston - lognormal) / (terms.empty() ? 2 * q : q));
        if (std::norm(heston) + lognormal * lognormal < 1e-30 * q) break;
    }

    // Horner's rule in exp(-i step k), for all the strikes together.
    std::vector<std::complex<double>> turns;
    turns.reserve(ks.size());
    for (const double k : ks) turns.push_back(std::polar(1.0, -step * k));
    std::vector<std::complex<double>> sums(ks.size());
    for (std::size_t n = terms.size(); n-- > 0;) {
        for (std::size_t i = 0; i < ks.size(); ++i) sums[i] = sums[i] * turns[i] + terms[n];
    }

    std::vector<double> total_vols(ks.size());
    for (std::size_t i = 0; i < ks.size(); ++i) {
        const double k = ks[i];
        const double black = std::exp(analytic::log_black_price(std::abs(k), std::sqrt(variance)));
        total_vols[i] = total_vol_of_price(k, black - sums[i].real() * step / std::numbers::pi);
    }
    return total_vols;
}

}  // namespace optmc::smile
