#include "engine/results/greek_errors.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace optmc {
namespace {

// As a share of a Greek's usual size. Closed forms' Greeks, and so the biases, are no more exact.
constexpr double negligible = 1e-7;

struct Allowance {
    double size;
    double tolerated;  // as a share of the Greek's size
    const char* cause;
};

// A bias within twice the sampling error is left out, so most errors are the sample's alone.
Allowance largest_allowance(const Evidence& evidence, const GreekLimits& limits,
                            const Estimator& estimator, double error) {
    const Sample sample = evidence.sample(estimator.channel);
    const auto paths = static_cast<double>(sample.paths);
    const auto if_above = [&](double size) { return size > 2 * error ? size : 0; };
    // Many paths on a kink show in the variance, even where Sobol's error is below their effect.
    const double kink = limits.kink.effect(missing_paths, paths);
    const bool few_on_kink = std::abs(estimator.scale) * std::sqrt(sample.variance / paths) < kink;
    const double rare = std::max(few_on_kink ? kink : 0, limits.cliff.effect(missing_paths, paths));
    const std::array allowances{
        Allowance{if_above(limits.bias), 0.02,
                  "its bump, or the model's step, is too wide for these terms"},
        Allowance{if_above(limits.rounding * evidence.job.epsilon()), 0.02,
                  "its bump is nearly lost in rounding"},
        Allowance{rare, 1, "too few paths change with its bump"}};
    return *std::ranges::max_element(allowances, {}, &Allowance::size);
}

}  // namespace

void GreekDoubts::widen(const Evidence& evidence, const Estimator& estimator,
                        const GreekLimits& limits, double usual, std::string_view name,
                        Greek& greek) {
    if (!greek.std_error) return;
    const double error = *greek.std_error;
    const Allowance worst = largest_allowance(evidence, limits, estimator, error);
    if (worst.size <= std::max(error, negligible * usual) || !std::isfinite(worst.size)) return;
    greek.std_error = worst.size;
    if (worst.size > worst.tolerated * std::max(std::abs(greek.value), usual)) {
        doubts_.push_back(
            fmt::format("{} may be off by {:.2g}, as {}", name, worst.size, worst.cause));
    }
}

std::optional<Diagnostic> GreekDoubts::warning() const {
    if (doubts_.empty()) return std::nullopt;
    const std::size_t shown = std::min<std::size_t>(doubts_.size(), greek_count);
    std::string text = fmt::to_string(fmt::join(std::span(doubts_).first(shown), "; "));
    if (shown < doubts_.size()) text += fmt::format("; and so may {} more", doubts_.size() - shown);
    return Diagnostic{.code = "untrusted-greek", .field = "greeks", .message = std::move(text)};
}

std::optional<Diagnostic> far_greeks(const Greeks& greeks, const GreekValues& usual) {
    std::vector<const char*> far;
    for (std::size_t i = 0; i < each_greek.size(); ++i) {
        const Greek& greek = greeks.*each_greek.at(i);
        if (!greek.closed_form || !greek.std_error) continue;
        const double gap = std::abs(greek.value - *greek.closed_form);
        if (gap > std::max(5 * *greek.std_error, negligible * usual.at(i)))
            far.push_back(greek_names.at(i));
    }
    if (far.empty()) return std::nullopt;
    return Diagnostic{
        .code = "far-from-closed-form",
        .field = "greeks",
        .message = fmt::format("{} {} more than 5 standard errors from the closed form",
                               fmt::join(far, " and "), far.size() == 1 ? "is" : "are")};
}

}  // namespace optmc
