#include "pricing/smile/fit.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <span>

#include "pricing/smile/arbitrage_free.hpp"
#include "pricing/smile/density.hpp"

namespace optmc::smile {
namespace {

// The usual margins keep the local vol within about 3 times the forward vol, and the forward vol
// above about a fifth of the quoted one. Quotes that are met exactly may go further.
constexpr double usual_density = 0.1;
constexpr double usual_growth = 0.05;
constexpr double thinnest_share_of_usual = 0.1;

// The expiry that is being fitted, and what is around it.
struct Stage {
    const Knots& knots;
    const Coefficients& earlier;
    double earlier_years;
    const ExpiryQuotes& quotes;
    std::span<const ExpiryQuotes> later;

    [[nodiscard]] bool is_quoted(double k) const {
        return k >= quotes.ks.front() && k <= quotes.ks.back();
    }
};

// The margins that a smile has among its quotes.
Margins margins_of(const Stage& stage, const Coefficients& smile) {
    Margins least{.density = 1, .growth = std::numeric_limits<double>::infinity()};
    const auto check = [&](const Point& point) {
        const Shape w = point.of(smile);
        least.growth = std::min(least.growth, w.value - point.value.of(stage.earlier));
        if (w.value > 0) least.density = std::min(least.density, density_factor(point.k, w));
    };
    check(stage.knots.at(stage.quotes.ks.front()));
    check(stage.knots.at(stage.quotes.ks.back()));
    for (const Point& point : stage.knots.samples()) {
        if (stage.is_quoted(point.k)) check(point);
    }
    return least;
}

bool has_share_of(const Margins& margins, const Margins& usual, double share) {
    return margins.density > share * usual.density && margins.growth > share * usual.growth;
}

// Whether meeting the quotes exactly would turn their noise into wild local vols.
bool is_wild(const Stage& stage, const Coefficients& exact, const Coefficients& smooth) {
    return std::ranges::any_of(stage.knots.samples(), [&](const Point& point) {
        if (!stage.is_quoted(point.k)) return false;
        const auto local_variance = [&](const Coefficients& smile) {
            const Shape w = point.of(smile);
            return (w.value - point.value.of(stage.earlier)) / density_factor(point.k, w);
        };
        const double ratio = local_variance(exact) / local_variance(smooth);
        return ratio > 3 || (ratio > 0 && ratio < 1.0 / 3);
    });
}

// Beyond its quotes, a smile keeps half of the growth that it has at the last of them, and leaves
// room beneath the quotes of later expiries.
std::vector<Term> wing_bounds(const Stage& stage, const Coefficients& smile, double growth) {
    std::vector<Term> floors;
    const auto gain_at = [&](double k) {
        const Row row = stage.knots.at(k).value;
        return row.of(smile) - row.of(stage.earlier);
    };
    const double low = std::min(gain_at(stage.quotes.ks.front()), growth);
    const double high = std::min(gain_at(stage.quotes.ks.back()), growth);
    for (const Point& point : stage.knots.samples()) {
        const double gain = point.k < stage.quotes.ks.front() ? low : high;
        if (stage.is_quoted(point.k) || gain < growth / 100) continue;
        floors.push_back(
            {point.value, point.value.of(stage.earlier) + gain / 2, 1 / (gain * gain)});
    }
    std::map<std::size_t, Term> ceilings;  // the lowest in each interval, as a floor of minus w
    for (const ExpiryQuotes& later : stage.later) {
        const double share =
            (stage.quotes.years - stage.earlier_years) / (later.years - stage.earlier_years);
        for (std::size_t i = 0; i < later.ks.size(); i += 1 + later.ks.size() / 32) {
            if (stage.is_quoted(later.ks[i])) continue;
            Row row = stage.knots.at(later.ks[i]).value;
            const double before = row.of(stage.earlier);
            const double room = (later.variances[i] - before) * (1 + share) / 2;
            if (room <= 0) continue;
            for (double& weight : row.weights) weight = -weight;
            const double scale = std::max(room, growth);
            const Term ceiling{row, -(before + room), 100 / (scale * scale)};
            Term& lowest = ceilings.try_emplace(row.first, ceiling).first->second;
            if (ceiling.miss(smile) < lowest.miss(smile)) lowest = ceiling;
        }
    }
    for (const auto& [interval, ceiling] : ceilings) floors.push_back(ceiling);
    return floors;
}

Coefficients fit_smile(const Stage& stage) {
    Smoother smoother(stage.knots, stage.quotes, stage.earlier);
    const double time_share = 1 - stage.earlier_years / stage.quotes.years;
    const Margins usual{usual_density, usual_growth * smoother.level() * time_share};
    const auto solve = [&](const Smoothed& from, Margins margins) {
        return arbitrage_free({.knots = stage.knots,
                               .earlier = stage.earlier,
                               .growth = smoother.growth(),
                               .margins = margins,
                               .terms = smoother.terms(from.noise),
                               .floors = wing_bounds(stage, from.smile, smoother.growth())},
                              from.smile);
    };

    Smoothed fit = smoother.likeliest();
    if (const Smoothed exact = smoother.through_quotes(fit); !exact.smile.empty()) {
        const Margins own = margins_of(stage, exact.smile);
        if (has_share_of(own, usual, thinnest_share_of_usual) &&
            !is_wild(stage, exact.smile, fit.smile)) {
            return solve(exact, {std::min(usual.density, 0.7 * own.density),
                                 std::min(usual.growth, 0.7 * own.growth)});
        }
    }
    for (int round = 0; round < 3; ++round) {
        smoother.discount_outliers(fit.smile);
        fit = smoother.likeliest();
    }
    if (has_share_of(margins_of(stage, fit.smile), usual, 1)) return solve(fit, usual);

    // The quotes have arbitrage. What it takes to remove it is a measure of their noise.
    fit.noise = std::max(fit.noise, 0.002);
    fit.smile = solve(fit, usual);
    smoother.discount_outliers(fit.smile);
    fit.noise = std::max(fit.noise, smoother.misfit(fit.smile));
    return solve(fit, usual);
}

// An expiry whose variance is above both of the next two would lift them both. It is the likelier
// fault, so it is lowered to lie between its neighbours.
void lower_stale_expiries(std::vector<ExpiryQuotes>& expiries) {
    for (std::size_t i = 0; i + 2 < expiries.size(); ++i) {
        const double level = expiries[i].level();
        const double next = expiries[i + 1].level();
        const double before = i > 0 ? expiries[i - 1].level() : 0;
        if (level <= std::max(next, expiries[i + 2].level()) || next <= before) continue;
        const double start = i > 0 ? expiries[i - 1].years : 0;
        const double share = (expiries[i].years - start) / (expiries[i + 1].years - start);
        for (double& variance : expiries[i].variances)
            variance *= (before + share * (next - before)) / level;
    }
}

}  // namespace

Knots knots_for(const std::vector<ExpiryQuotes>& expiries) {
    double least = std::numeric_limits<double>::infinity();
    double most = 0;
    double farthest = 0;
    for (const ExpiryQuotes& quotes : expiries) {
        least = std::min(least, quotes.level());
        most = std::max(most, quotes.level());
        farthest = std::max({farthest, -quotes.ks.front(), quotes.ks.back()});
    }
    return {std::max(0.7 * std::sqrt(least), std::sqrt(most) / 50),
            std::max(3 * farthest, 10 * std::sqrt(most))};
}

std::vector<Coefficients> fit_smiles(const Knots& knots, std::vector<ExpiryQuotes> expiries) {
    lower_stale_expiries(expiries);
    const Coefficients today(knots.size());
    std::vector<Coefficients> smiles;
    for (std::size_t i = 0; i < expiries.size(); ++i) {
        smiles.push_back(fit_smile({.knots = knots,
                                    .earlier = i > 0 ? smiles.back() : today,
                                    .earlier_years = i > 0 ? expiries[i - 1].years : 0,
                                    .quotes = expiries[i],
                                    .later = std::span{expiries}.subspan(i + 1)}));
    }
    return smiles;
}

}  // namespace optmc::smile
