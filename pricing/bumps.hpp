// The nearby positions whose differences, on the same draws, are a position's Greeks.
#pragma once

#include <array>

#include "optmc/position.hpp"
#include "pricing/recipes.hpp"

namespace optmc {

struct Bumps {
    std::array<Position, Walked::most_walks - 1> positions;  // from Walked::spot_up on
    std::array<double, greek_count> scales;                  // from a difference to its Greek
};

Bumps bumps_of(const Position& position);

}  // namespace optmc
