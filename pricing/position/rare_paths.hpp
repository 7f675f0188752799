// The rare paths of a position. A sample's own variance knows nothing of them until some have been
// drawn, so errors and target errors allow for them. Sizes are in today's money.
#pragma once

#include "optmc/position.hpp"
#include "pricing/paths/prepared.hpp"

namespace optmc {

// Paths that cross a digital's strike, or a barrier, and so win or lose the whole payoff.
RareEvent cliff_of(const Position& position);

// A generous chance that a path reaches a point at which the payoff bends: the strike, or a
// lookback's new extreme.
double kink_odds(const Position& position);

// Paths on which the price jumps.
RareEvent jump_of(const Position& position);

// Those of them on which the jump goes the way that pays, and past the strike.
RareEvent paying_jump_of(const Position& position);

}  // namespace optmc
