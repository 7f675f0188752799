// Expresses a position's closed form as legs (leg.hpp).
#pragma once

#include <vector>

#include "optmc/position.hpp"
#include "pricing/risk/leg.hpp"

namespace optmc {

// Returns the legs of a position that validate_for_risk accepts, with this many years left. Their
// values add up to the price of one unit, in multiples of `unit`.
std::vector<Leg> legs_of(const Position& position, double years, double unit);

// The largest amount in the position's formula, for any spot up to `growth` times today's.
double largest_amount(const Position& position, double growth);

// Throws InputError unless it is European.
void require_european_for_risk(Exercise exercise);

}  // namespace optmc
