#include "engine/warnings.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numbers>

#include "rng/math/log.hpp"

namespace optmc {
namespace {

// The first of the reasons to doubt the price's error, which all have the same remedy.
std::string doubt_about_error(const Prepared& prepared, const Sample& payoff,
                              const Valuation& valuation) {
    if (!reaches_variance(prepared, payoff.paths)) {
        return fmt::format(
            "the error bar cannot be trusted: with vol * sqrt(maturity) = {:.3g}, much of the "
            "payoff's variance lies in paths rarer than any of the {} drawn",
            prepared.terms.total_vol, payoff.paths);
    }
    if (valuation.payoff.max == 0) {
        return fmt::format(
            "no path pays: the price is not 0, but too small for {} paths to see, and its error "
            "of 0 means nothing",
            payoff.paths);
    }
    if (payoff.effective_paths() < least_effective_paths) {
        return fmt::format(
            "the error bar cannot be trusted: the price rests on about {:.0f} of the {} paths",
            std::ceil(payoff.effective_paths()), payoff.paths);
    }
    return {};
}

}  // namespace

// With s = vol sqrt(T), the asset's variance comes from paths 2 s standard deviations out. A put's
// comes from there too, or from just past the strike if that is nearer. n paths reach about
// sqrt(2 ln n).
bool reaches_variance(const Prepared& prepared, std::uint64_t paths) {
    const ForwardTerms& terms = prepared.terms;
    const double s = terms.total_vol;
    if (s <= 1) return true;
    const double past_strike =
        max(log2(terms.cash) - log2(terms.asset), 0.0) * std::numbers::ln2 / s + s / 2 + 1;
    const double needed = terms.sign > 0 ? 2 * s : min(2 * s, past_strike);
    return needed * needed <= -minus_two_log(static_cast<double>(paths));
}

void add_warnings(const Job& job, const Prepared& prepared, const Sample& payoff,
                  Valuation& valuation) {
    std::vector<std::string>& warnings = valuation.warnings;
    if (std::string doubt = doubt_about_error(prepared, payoff, valuation); !doubt.empty()) {
        warnings.push_back(std::move(doubt));
    }

    const bool single = job.settings.precision == Precision::float32;
    const double rounding =
        std::max(prepared.terms.asset, prepared.terms.cash) * (single ? 0x1p-23 : 0x1p-52);
    if (warnings.empty() && valuation.std_error && *valuation.std_error < rounding) {
        warnings.push_back(fmt::format(
            "rounding in {} precision, up to about {:.1g}, may exceed the standard error",
            single ? "single" : "double", rounding));
    }

    for (const Level& level : job.levels) {
        const double beyond = level.tail_share() * static_cast<double>(payoff.paths);
        if (beyond < 10) {
            warnings.push_back(fmt::format(
                "fewer than 10 paths lie beyond the quantile at confidence {}: its var and es are "
                "rough",
                level.confidence()));
        }
    }
}

}  // namespace optmc
