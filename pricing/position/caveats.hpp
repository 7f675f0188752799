// The warnings that depend on a position's model or payoff. Each returns nothing if all is well.
#pragma once

#include <optional>

#include "optmc/diagnostic.hpp"
#include "optmc/position.hpp"
#include "optmc/result.hpp"

namespace optmc::caveats {

std::optional<Diagnostic> infinite_variance(const Position& position);
std::optional<Diagnostic> step_bias(const Position& position, int steps, const Valuation& found);
std::optional<Diagnostic> zero_vol(const Position& position, bool among_several = false);
std::optional<Diagnostic> settled_barrier(const Position& position);

}  // namespace optmc::caveats
