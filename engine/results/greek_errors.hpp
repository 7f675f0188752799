// Makes the errors of Greeks honest: widens those that miss something, and warns of the worst.
#pragma once

#include <optional>
#include <span>

#include "engine/results/estimates.hpp"
#include "pricing/position/greek_limits.hpp"

namespace optmc {

// Raises each error to the largest of its limits, where the sample's own is too small to be true.
// Warns if that leaves a Greek of little use.
std::optional<Diagnostic> widen_errors(const Evidence& evidence,
                                       std::span<const GreekLimits, greek_count> limits,
                                       const GreekValues& usual, Greeks& greeks);

// Warns if a Greek is more than 5 standard errors from its closed form.
std::optional<Diagnostic> far_greeks(const Greeks& greeks, const GreekValues& usual);

}  // namespace optmc
