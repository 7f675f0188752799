// The warnings that a simulated figure or its error bar may be unreliable.
#pragma once

#include <optional>
#include <utility>

#include "engine/results/estimates.hpp"
#include "optmc/result.hpp"

namespace optmc {

// A sample that has too few jumps also has too small a variance. With this many expected, it is 5
// errors short about 3 times in 100,000.
inline constexpr double least_jumps = 50;

// A result holds each warning twice: as text, and as data.
template <class AnyResult>
void add_warning(AnyResult& result, std::optional<Diagnostic> warning) {
    if (!warning) return;
    result.warnings.push_back(warning->message.text);
    result.diagnostics.push_back(std::move(*warning));
}

template <class AnyResult>
void add_warnings(AnyResult& result, const std::vector<Diagnostic>& warnings) {
    for (const Diagnostic& warning : warnings) add_warning(result, warning);
}

// Whether this many paths go far enough out to see most of the payoff's variance.
bool reaches_variance(const Prepared& prepared, std::uint64_t paths);

// Returns a kind of jump that could matter beside this error, if too few can have been drawn.
std::optional<RareEvent> unseen_jumps(const Prepared& prepared, std::uint64_t paths,
                                      double std_error);

// Warns if the paths were too few to estimate the price's error.
std::optional<Diagnostic> too_few_paths(const Evidence& evidence, const Valuation& valuation);

// Warns if the price may be off by more than its error, through rounding or for an unknown cause.
std::optional<Diagnostic> error_exceeded(const Evidence& evidence, const Valuation& valuation);

// Warns that a run from an old checkpoint goes on without a correction.
Diagnostic lacks_correction(const Settings& settings, Correction correction);

// Warns if too few paths lie beyond a quantile.
std::optional<Diagnostic> thin_tail(const ConfidenceLevel& level, std::uint64_t paths);

}  // namespace optmc
