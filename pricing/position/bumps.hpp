// The nearby positions whose differences, on the same draws, are a position's Greeks.
#pragma once

#include <array>
#include <span>

#include "optmc/position.hpp"
#include "pricing/paths/recipes.hpp"
#include "pricing/paths/walk.hpp"

namespace optmc {

struct Bumps {
    std::array<Position, Walked::most_walks - 1> positions;  // from Walked::spot_up on
    std::array<double, greek_count> scales;                  // from a difference to its Greek
};

Bumps bumps_of(const Position& position);

// A bump of the spot neither hits a barrier today nor undoes a hit.
void keep_todays_verdict(std::span<Walk> walks);

// Where the walks are of a digital whose last level is normal, the bumped ones become the first
// again, weighted by their likelihood. Their differences are then likelihood-ratio estimators.
void prefer_likelihood_ratios(std::span<Walk> walks, int steps);

}  // namespace optmc
