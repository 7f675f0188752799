#include "pricing/smile/fit.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <optional>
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
constexpr double tame_roughness = 30;  // a usual smile has about 1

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

    // Whether the smile at k is a guess: well beyond the quotes, or in a wide gap among them.
    [[nodiscard]] bool is_open(double k, double gap) const {
        const auto above = std::ranges::lower_bound(quotes.ks, k);
        if (above == quotes.ks.begin()) return k < quotes.ks.front() - gap / 2;
        if (above == quotes.ks.end()) return k > quotes.ks.back() + gap / 2;
        return above[0] - above[-1] > gap;
    }
};

// The total variance at the money, if there are quotes near enough to tell.
std::optional<double> money_variance(const ExpiryQuotes& quotes) {
    const auto& [years, ks, variances] = quotes;
    const double deviation = std::sqrt(quotes.level());
    const auto high = static_cast<std::size_t>(std::ranges::lower_bound(ks, 0.0) - ks.begin());
    if (high == 0 || high == ks.size()) {
        const std::size_t nearest = high == 0 ? 0 : high - 1;
        if (std::abs(ks[nearest]) > deviation / 10) return std::nullopt;
        return variances[nearest];
    }
    if (-ks[high - 1] * ks[high] > deviation * deviation / 4) return std::nullopt;
    return variances[high] -
           (variances[high] - variances[high - 1]) * ks[high] / (ks[high] - ks[high - 1]);
}

// Whether the earlier expiry's variance at the money is over `factor` times the later one's.
bool crosses(const ExpiryQuotes& early, const ExpiryQuotes& late, double factor) {
    const std::optional<double> first = money_variance(early);
    const std::optional<double> second = money_variance(late);
    return first && second && *first > factor * *second && early.level() > factor * late.level();
}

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

bool has_share_of(const Margins& found, const Margins& wanted, double share) {
    return found.density > share * wanted.density && found.growth > share * wanted.growth;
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

// This expiry's share of the growth up to a later one: by time, or as the levels show it.
double share_of_growth(const Stage& stage, const ExpiryQuotes& later, double growth) {
    const double by_time =
        (stage.quotes.years - stage.earlier_years) / (later.years - stage.earlier_years);
    const double whole = later.level() - stage.knots.at(0).value.of(stage.earlier);
    return whole > growth ? std::max(by_time, growth / whole) : by_time;
}

// Beyond its quotes, a smile keeps half of the growth that it has at the last of them. There and in
// their gaps, it also leaves room beneath the quotes of later expiries, which comes first.
std::vector<Term> bounds_of(const Stage& stage, const Coefficients& smile, double growth) {
    const auto gain_at = [&](double k) {
        const Row row = stage.knots.at(k).value;
        return std::min(row.of(smile) - row.of(stage.earlier), growth);
    };
    double low_gain = gain_at(stage.quotes.ks.front());
    double high_gain = gain_at(stage.quotes.ks.back());

    std::map<std::size_t, Term> ceilings;  // the lowest in each interval, as a floor of minus w
    const double gap = std::sqrt(stage.quotes.level()) / 2;
    for (const ExpiryQuotes& later : stage.later) {
        if (crosses(stage.quotes, later, 1)) continue;
        const double share = share_of_growth(stage, later, growth);
        for (std::size_t i = 0; i < later.ks.size(); i += 1 + later.ks.size() / 32) {
            const double k = later.ks[i];
            if (!stage.is_open(k, gap)) continue;
            Row row = stage.knots.at(k).value;
            const double before = row.of(stage.earlier);
            const double room = (later.variances[i] - before) * (1 + share) / 2;
            if (room <= 0) continue;
            if (k < stage.quotes.ks.front()) low_gain = std::min(low_gain, room);
            if (k > stage.quotes.ks.back()) high_gain = std::min(high_gain, room);
            for (double& weight : row.weights) weight = -weight;
            const double scale = std::max(room, growth / 4);
            const Term ceiling{row, -(before + room), 100 / (scale * scale)};
            Term& lowest = ceilings.try_emplace(row.first, ceiling).first->second;
            if (ceiling.miss(smile) < lowest.miss(smile)) lowest = ceiling;
        }
    }

    std::vector<Term> floors;
    for (const Point& point : stage.knots.samples()) {
        const double gain =
            std::max(point.k < stage.quotes.ks.front() ? low_gain : high_gain, growth / 20);
        if (stage.is_quoted(point.k)) continue;
        floors.push_back(
            {point.value, point.value.of(stage.earlier) + gain / 2, 1 / (gain * gain)});
    }
    for (const auto& [interval, ceiling] : ceilings) floors.push_back(ceiling);
    return floors;
}

Coefficients without_arbitrage(const Stage& stage, const Smoother& smoother, const Smoothed& from,
                               Margins margins) {
    return arbitrage_free({.knots = stage.knots,
                           .earlier = stage.earlier,
                           .growth = smoother.growth(),
                           .margins = margins,
                           .terms = smoother.terms(from.noise),
                           .floors = bounds_of(stage, from.smile, smoother.growth())},
                          from.smile);
}

// A smile that meets every quote, unless that takes arbitrage or wild local vols.
std::optional<Coefficients> exact_smile(const Stage& stage, const Smoother& smoother,
                                        const Smoothed& likeliest, Margins margins) {
    Smoothed exact = smoother.through_quotes(likeliest);
    if (exact.smile.empty()) return std::nullopt;
    const Margins own = margins_of(stage, exact.smile);
    const bool is_sound = has_share_of(own, margins, thinnest_share_of_usual) &&
                          !is_wild(stage, exact.smile, likeliest.smile);
    if (is_sound) {
        margins = {std::min(margins.density, 0.7 * own.density),
                   std::min(margins.growth, 0.7 * own.growth)};
    }
    // Between sparse quotes, arbitrage may be the curve's fault and not theirs.
    if (!is_sound && smoother.roughness(exact.smile) > tame_roughness) return std::nullopt;
    for (int round = 0; round < 3; ++round, exact.noise /= 10) {
        Coefficients smile = without_arbitrage(stage, smoother, exact, margins);
        if (!is_sound && smoother.roughness(smile) > tame_roughness) break;
        if (smoother.meets_quotes(smile)) return smile;
    }
    return std::nullopt;
}

Coefficients fit_smile(const Stage& stage) {
    Smoother smoother(stage.knots, stage.quotes, stage.earlier);
    const double time_share = 1 - stage.earlier_years / stage.quotes.years;
    const Margins usual{usual_density, usual_growth * smoother.level() * time_share};
    const auto solve = [&](const Smoothed& from) {
        return without_arbitrage(stage, smoother, from, usual);
    };

    Smoothed fit = smoother.likeliest();
    if (auto exact = exact_smile(stage, smoother, fit, usual)) return *std::move(exact);
    for (int round = 0; round < 3; ++round) {
        smoother.discount_outliers(fit.smile);
        fit = smoother.likeliest();
    }
    if (has_share_of(margins_of(stage, fit.smile), usual, 1)) return solve(fit);

    // The quotes have arbitrage. What it takes to remove it is a measure of their noise.
    fit.noise = std::max(fit.noise, 0.002);
    fit.smile = solve(fit);
    smoother.discount_outliers(fit.smile);
    fit.noise = std::max(fit.noise, smoother.misfit(fit.smile));
    return solve(fit);
}

// If an expiry's variance is well above the next one's, one of them is stale: the one that is
// further from what their neighbours suggest. A high one would lift the later smiles, so it is
// lowered before the fit. A low one is raised by the fit itself.
void lower_stale_expiries(std::vector<ExpiryQuotes>& expiries) {
    const ExpiryQuotes today{.years = 0, .ks = {0}, .variances = {0}};
    const auto line = [](const ExpiryQuotes& early, const ExpiryQuotes& late, double years) {
        const double share = (years - early.years) / (late.years - early.years);
        return early.level() + share * (late.level() - early.level());
    };
    for (std::size_t i = 0; i + 1 < expiries.size() && expiries.size() > 2; ++i) {
        const ExpiryQuotes& before = i > 0 ? expiries[i - 1] : today;
        const ExpiryQuotes& next = expiries[i + 1];
        const double level = expiries[i].level();
        if (!crosses(expiries[i], next, 1.1) || next.level() <= before.level()) continue;
        const auto suggested = [&](double years) {
            return i + 2 < expiries.size() ? line(before, expiries[i + 2], years)
                                           : line(today, before, years);
        };
        if (level * next.level() <= suggested(expiries[i].years) * suggested(next.years)) continue;
        const double factor = line(before, next, expiries[i].years) / level;
        for (double& variance : expiries[i].variances) variance *= factor;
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
