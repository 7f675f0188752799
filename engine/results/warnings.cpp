#include "engine/results/warnings.hpp"

#include <fmt/format.h>

#include <cmath>

#include "pricing/position/steps.hpp"
#include "rng/math/log.hpp"

namespace optmc {
namespace {

// When Heston's E[S^2] becomes infinite (Andersen and Piterbarg, 2007), if the payoff grows with S.
double variance_explosion(const Position& position) {
    const bool capped = position.payoff == Payoff::digital ||
                        position.barrier_type == BarrierType::up_out ||
                        (position.type == OptionType::put && position.payoff != Payoff::lookback);
    if (position.model != Model::heston || capped) return infinity;
    const double push = 2 * position.rho * position.xi - position.kappa;
    const double discriminant = push * push - 2 * position.xi * position.xi;
    const double root = std::sqrt(std::abs(discriminant));
    if (discriminant < 0) return 2 * std::atan2(root, push) / root;
    return push > 0 ? 2 * std::atanh(root / push) / root : infinity;
}

// The first of the reasons to doubt the price's error, which all have the same remedy.
std::string doubt_about_error(const Evidence& evidence, const Sample& payoff,
                              const Valuation& valuation) {
    const Prepared& prepared = evidence.prepared;
    if (!reaches_variance(prepared, payoff.paths)) {
        return fmt::format(
            "the error bar cannot be trusted: with vol * sqrt(maturity) = {:.3g}, much of the "
            "payoff's variance lies in paths rarer than any of the {} drawn",
            prepared.total_vol, payoff.paths);
    }
    if (valuation.payoff.max == 0) {
        return fmt::format(
            "no path pays: the price is not 0, but too small for {} paths to see, and its error "
            "of 0 means nothing",
            payoff.paths);
    }
    if (evidence.position.payoff == Payoff::digital && valuation.payoff.min > 0) {
        return fmt::format("the error bar cannot be trusted: every one of the {} paths pays",
                           payoff.paths);
    }
    if (evidence.effective_paths() < least_effective_paths) {
        return fmt::format(
            "the error bar cannot be trusted: it rests on about {:.0f} of the {} paths",
            std::ceil(evidence.effective_paths()), payoff.paths);
    }
    if (const double years = variance_explosion(evidence.position);
        years < evidence.position.maturity) {
        return fmt::format(
            "the error bar cannot be trusted: under these heston terms the asset's variance is "
            "infinite from {:.3g} years on",
            years);
    }
    return {};
}

void add_price_warnings(const Evidence& evidence, const Sample& payoff, const Estimate& price,
                        Valuation& valuation) {
    std::vector<std::string>& warnings = valuation.warnings;
    const Position& position = evidence.position;
    const double error = price.std_error.value_or(infinity);
    const bool single = evidence.job.settings.precision == Precision::float32;
    const double rounding = evidence.prepared.size * (single ? 0x1p-23 : 0x1p-52);
    if (std::string doubt = doubt_about_error(evidence, payoff, valuation); !doubt.empty()) {
        warnings.push_back(std::move(doubt));
    } else if (error < rounding) {
        warnings.push_back(fmt::format(
            "rounding in {} precision, up to about {:.1g}, may exceed the standard error",
            single ? "single" : "double", rounding));
    } else if (std::abs(valuation.z_score.value_or(0)) > 5) {
        warnings.emplace_back("the price is more than 5 standard errors from its closed form");
    }

    if (position.model == Model::heston) {
        const double steps = steps_of(position) * static_cast<double>(substeps_of(position));
        const double bias = heston_bias(position);
        if (error < bias * price.value) {
            warnings.push_back(
                fmt::format("{} steps of the heston model may leave a bias of about {:.2g}% of the "
                            "price, which "
                            "exceeds the standard error: more steps reduce it",
                            steps, 100 * bias));
        }
    }
    add_barrier_warning(position, valuation);
}

}  // namespace

// n paths reach about sqrt(2 ln n) standard deviations.
bool reaches_variance(const Prepared& prepared, std::uint64_t paths) {
    return prepared.total_vol <= 1 ||
           prepared.reach * prepared.reach <= -minus_two_log(static_cast<double>(paths));
}

void add_barrier_warning(const Position& position, Valuation& valuation) {
    if (!Barrier::is_hit_today(position)) {
        if (!Barrier::is_worthless(position)) return;
        valuation.warnings.push_back(fmt::format(
            "the option can never pay: the barrier {} knocks it out before it passes the strike {}",
            position.barrier, position.strike));
        return;
    }
    valuation.warnings.push_back(
        fmt::format("the spot {} is at or past the barrier {}, so the option is already knocked {}",
                    position.spot, position.barrier, Barrier::knocks_in(position) ? "in" : "out"));
}

void add_warnings(const Evidence& evidence, const Sample& payoff, const Estimate& price,
                  Valuation& valuation) {
    if (evidence.job.book == nullptr) add_price_warnings(evidence, payoff, price, valuation);
    for (const ConfidenceLevel& level : evidence.job.levels) {
        const double beyond = level.tail_share() * static_cast<double>(payoff.paths);
        if (beyond < 10) {
            valuation.warnings.push_back(fmt::format(
                "fewer than 10 paths lie beyond the quantile at confidence {}: its var and es are "
                "rough",
                level.confidence()));
        }
    }
}

}  // namespace optmc
