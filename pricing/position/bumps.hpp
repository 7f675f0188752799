// The bumped positions whose finite differences, on the same draws, give a position's Greeks.
#pragma once

#include <array>
#include <span>

#include "optmc/position.hpp"
#include "pricing/paths/recipes.hpp"
#include "pricing/paths/walk.hpp"

namespace optmc {

struct Bumps {
    std::array<Position, Walked::most_walks - 1> positions;  // in order from Walked::spot_up
    std::array<double, greek_count> scales;                  // each turns a difference into a Greek
};

Bumps bumps_of(const Position& position);

// Gives every walk the unbumped barrier, so that a bump neither causes nor undoes a hit today.
void keep_todays_barrier_state(std::span<Walk> walks);

// For a digital whose last model price is normal, replaces each bumped walk with the unbumped one,
// weighted by its likelihood ratio. The differences are then likelihood-ratio estimators.
void prefer_likelihood_ratios(std::span<Walk> walks, int steps);

}  // namespace optmc
