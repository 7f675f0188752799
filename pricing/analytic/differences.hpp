// The Greeks of a closed form, by extrapolated central differences.
#pragma once

#include <optional>

#include "pricing/analytic/black.hpp"

namespace optmc::analytic {

// A formula must be smooth in spot, vol, maturity and rate, wherever some vol is left. Its second
// argument is the years by which today has moved on, leaving the position's dates where they were.
using Formula = std::optional<double> (*)(const Position&, double elapsed);

// Each Greek is within 1e-6 of its usual size near the money, and mostly far closer. Returns
// nullopt if that cannot be shown, as when almost no vol or time is left.
std::optional<GreekValues> greeks_by_differences(Formula formula, const Position& position);

}  // namespace optmc::analytic
