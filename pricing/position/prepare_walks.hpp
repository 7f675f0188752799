// The part of prepare.hpp for positions that are walked step by step.
#pragma once

#include "pricing/position/prepare.hpp"

namespace optmc {

// The standard deviation at maturity of the natural log price or, under Bachelier, of the price.
double total_vol_of(const Position& position);

// The size of that quantity's drift to maturity, jumps' compensation included.
double total_drift_of(const Position& position);

// How far one price is above another, in that same quantity.
double model_distance(const Position& position, double from, double to);

Shape walked_shape(const Position& position);
Prepared prepare_walks(const Position& position, Estimation estimation);

}  // namespace optmc
