// Chooses the closed form, if one exists, that is reported beside a simulated price or Greek.
#pragma once

#include <optional>

#include "optmc/position.hpp"
#include "pricing/analytic/black.hpp"

namespace optmc {

// Both functions take a valid position, and any figure that they return is finite. They use the
// system's libm, so no digest may depend on them. They give nothing under early exercise, whose
// formulas take a trade (pricing/trades/formula.hpp).
std::optional<double> closed_form_price(const Position& position);

// Theta moves today and holds the dates. Under Heston, vega is per 1.00 of sqrt(v0). A lookback's
// extremum moves with the spot.
std::optional<GreekValues> closed_form_greeks(const Position& position);

// The closed form for finite differences (an analytic::Formula). It treats a barrier as not yet
// hit, so that the price stays smooth where a difference crosses it. It may not be finite.
std::optional<double> smooth_formula(const Position& position, double elapsed);

}  // namespace optmc
