// The part of prepare.hpp for positions that are walked step by step.
#pragma once

#include "pricing/position/prepare.hpp"

namespace optmc {

// The standard deviation at maturity of the natural log price or, under Bachelier, of the price.
double total_vol_of(const Position& position);

Shape walked_shape(const Position& position);
Prepared prepare_walks(const Position& position, Estimation estimation);

}  // namespace optmc
