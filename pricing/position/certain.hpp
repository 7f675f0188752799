// Positions whose payoff is the same on every path. They are valued without simulation.
#pragma once

#include "pricing/analytic/black.hpp"
#include "pricing/paths/recipes.hpp"

namespace optmc {

struct CertainFigures {
    double price;
    GreekValues greeks;  // if the estimation asks for them
};

// Both functions take a valid position.
bool is_certain(const Position& position);
CertainFigures certain_figures(const Position& position, Estimation estimation);

}  // namespace optmc
