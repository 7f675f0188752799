// The formula that stands beside a simulated figure, where one exists.
#pragma once

#include <optional>

#include "optmc/position.hpp"
#include "pricing/analytic/black.hpp"

namespace optmc {

// Both are for a valid position, and finite. They use the system's libm, so they never feed a
// digested number.
std::optional<double> closed_form_price(const Position& position);

// Theta keeps the number of dates, so they draw closer together. Under Heston, vega is per 1.00 of
// sqrt(v0). A lookback's extremum moves with the spot.
std::optional<GreekValues> closed_form_greeks(const Position& position);

}  // namespace optmc
