// Expresses a position's closed form as legs (leg.hpp).
#pragma once

#include <vector>

#include "optmc/position.hpp"
#include "pricing/risk/leg.hpp"

namespace optmc {

// Whether its exercise, its payoff and its model are of the kinds that have legs.
bool has_legs(const Position& position);

// Throws InputError unless such a position is valid, and its legs can be summed.
void validate_legs(const Position& position);

// Returns the legs of a position that validate_legs accepts, with this many years left. Their
// values add up to the price of one unit, in multiples of `unit`.
std::vector<Leg> legs_of(const Position& position, double years, double unit);

// The largest amount in the position's formula, for any spot up to `growth` times today's.
double largest_amount(const Position& position, double growth);

}  // namespace optmc
