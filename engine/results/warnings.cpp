#include "engine/results/warnings.hpp"

#include <fmt/format.h>

#include <cmath>

#include "rng/math/log.hpp"

namespace optmc {

// The most extreme of n paths lies about sqrt(2 ln n) standard deviations out.
bool reaches_variance(const Prepared& prepared, std::uint64_t paths) {
    return prepared.total_vol <= 1 ||
           prepared.reach * prepared.reach <= -minus_two_log(static_cast<double>(paths));
}

std::optional<RareEvent> unseen_jumps(const Prepared& prepared, std::uint64_t paths,
                                      double std_error) {
    for (const RareEvent& jump : prepared.jumps) {
        if (jump.odds * static_cast<double>(paths) < least_jumps &&
            jump.odds * jump.size * prepared.unit > std_error) {
            return jump;
        }
    }
    return std::nullopt;
}

namespace {

// Warns if the paths were too few to estimate the price's error.
std::optional<Diagnostic> too_few_paths(const Evidence& evidence, const Valuation& valuation) {
    const auto untrusted = [](const std::string& reason) {
        return Diagnostic{.code = "untrusted-error",
                          .field = "paths",
                          .message = "the error bar cannot be trusted: " + reason};
    };
    const std::uint64_t paths = valuation.paths;
    if (!reaches_variance(evidence.prepared, paths)) {
        return untrusted(
            fmt::format("with vol * sqrt(maturity) = {:.3g}, much of the payoff's variance lies in "
                        "paths rarer than any of the {} drawn",
                        evidence.prepared.total_vol, paths));
    }
    const double error = valuation.std_error.value_or(infinity);
    if (const std::optional<RareEvent> jump = unseen_jumps(evidence.prepared, paths, error)) {
        return untrusted(fmt::format(
            "the jumps that matter are so rare that about {:.2g} of the {} paths have one, and it "
            "takes {:.3g} paths to see enough",
            jump->odds * static_cast<double>(paths), paths, least_jumps / jump->odds));
    }
    if (evidence.prepared.is_constant) return std::nullopt;
    const PayoffStatistics& payoff = valuation.payoff;
    if (payoff.min == 0 && payoff.max == 0) {
        return Diagnostic{
            .code = "no-path-pays",
            .field = "paths",
            .message = fmt::format("no path pays: the price is {} too small for {} paths to see, "
                                   "and its error of 0 means nothing",
                                   evidence.prepared.trade ? "0, or" : "not 0, but", paths)};
    }
    if (evidence.prepared.is_binary && valuation.payoff.min > 0) {
        return untrusted(fmt::format("every one of the {} paths pays", paths));
    }
    if (evidence.prepared.trade && paths > 1 && payoff.min == payoff.max) {
        return untrusted(fmt::format("every one of the {} paths pays the same", paths));
    }
    if (const double effective = evidence.effective_paths(); effective < least_effective_paths) {
        return untrusted(
            fmt::format("it rests on about {:.0f} of the {} paths", std::ceil(effective), paths));
    }
    return std::nullopt;
}

// Warns if the price may be off by more than its error, through rounding or for an unknown cause.
std::optional<Diagnostic> error_exceeded(const Evidence& evidence, const Valuation& valuation) {
    const Prepared& prepared = evidence.prepared;
    const double rounding =
        prepared.size * evidence.job.epsilon() * max(1.0, prepared.roundings / 16.0);
    if (valuation.std_error.value_or(infinity) < rounding && !prepared.is_constant) {
        return Diagnostic{
            .code = "rounding",
            .field = "precision",
            .message = fmt::format(
                "rounding in {} precision, up to about {:.1g}, may exceed the standard error",
                evidence.job.is_single() ? "single" : "double", rounding)};
    }
    if (std::abs(valuation.z_score.value_or(0)) <= 5) return std::nullopt;
    return Diagnostic{.code = "far-from-closed-form",
                      .message = "the price is more than 5 standard errors from its closed form"};
}

}  // namespace

void add_first_doubt(const Evidence& evidence, std::optional<Diagnostic> of_model,
                     std::optional<Diagnostic> of_greeks, Valuation& result) {
    std::optional<Diagnostic> doubt = too_few_paths(evidence, result);
    if (!doubt) doubt = std::move(of_model);
    if (!doubt) doubt = error_exceeded(evidence, result);
    add_warning(result, doubt ? std::move(doubt) : std::move(of_greeks));
}

Diagnostic lacks_correction(const Settings& settings, Correction correction) {
    return {
        .code = "old-arithmetic",
        .field = "checkpoint",
        .message = fmt::format(
            "the checkpoint {} finishes as it began, without this later correction: {}",
            settings.checkpoint.string(), corrections.at(static_cast<std::size_t>(correction)))};
}

std::optional<Diagnostic> thin_tail(const ConfidenceLevel& level, std::uint64_t paths) {
    if (level.tail_share() * static_cast<double>(paths) >= 10) return std::nullopt;
    return Diagnostic{.code = "thin-tail",
                      .field = "confidence",
                      .message = fmt::format("fewer than 10 paths lie beyond the quantile at "
                                             "confidence {}: its var and es are rough",
                                             level.confidence())};
}

}  // namespace optmc
