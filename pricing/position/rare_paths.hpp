// The rare paths of a position. A sample's own variance knows nothing of them until some have been
// drawn, so errors and target errors allow for them. Sizes are in today's money.
#pragma once

#include "optmc/position.hpp"
#include "pricing/paths/prepared.hpp"

namespace optmc {

// Paths that cross a digital's strike, or a barrier, and so win or lose the whole payoff.
RareEvent cliff_of(const Position& position);

// A generous chance that a path ends on the other side of a strike at which the payoff bends.
double kink_odds(const Position& position);

// Paths on which the price jumps.
RareEvent jump_of(const Position& position);

}  // namespace optmc
