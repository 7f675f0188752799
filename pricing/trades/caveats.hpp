// The warnings that depend on a trade's model, payoff or terms.
#pragma once

#include <optional>
#include <vector>

#include "optmc/result.hpp"
#include "pricing/trades/prepare.hpp"

namespace optmc::caveats {

std::optional<Diagnostic> infinite_variance(const PreparedTrade& trade);

// All the others that apply.
std::vector<Diagnostic> of_trade(const PreparedTrade& prepared, const Valuation& found);

// If the policy's price is far from its value on the paths that it was fitted on.
std::optional<Diagnostic> overfitted(const PreparedTrade& trade, const Valuation& found);

}  // namespace optmc::caveats
