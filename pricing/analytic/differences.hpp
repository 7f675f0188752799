// The Greeks of a closed form, by extrapolated central differences.
#pragma once

#include <optional>

#include "pricing/analytic/black.hpp"

namespace optmc::analytic {

// Smooth in spot, vol, maturity and rate, wherever some vol is left.
using Formula = std::optional<double> (*)(const Position&);

// Each is within 1e-6 of its usual size near the money, and mostly far nearer. Where that cannot be
// shown, as with next to no vol or time left, there are none.
std::optional<GreekValues> greeks_by_differences(Formula formula, const Position& position);

}  // namespace optmc::analytic
