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

// Several things cast doubt on the error bars, and only the first that applies is given: too few
// paths, the model's doubt, an error beyond the standard error, and the doubt about the Greeks.
void add_first_doubt(const Evidence& evidence, std::optional<Diagnostic> of_model,
                     std::optional<Diagnostic> of_greeks, Valuation& result);

// Warns that a run from an old checkpoint goes on without a correction.
Diagnostic lacks_correction(const Settings& settings, Correction correction);

// Warns if too few paths lie beyond a quantile.
std::optional<Diagnostic> thin_tail(const ConfidenceLevel& level, std::uint64_t paths);

}  // namespace optmc
