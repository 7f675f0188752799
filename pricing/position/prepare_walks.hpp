// The part of prepare.hpp for positions that are walked step by step.
#pragma once

#include "pricing/paths/catalogue.hpp"
#include "pricing/position/prepare.hpp"

namespace optmc {

// The total vol of a lognormal with the same second moment as the asset.
double vol_of_square(const Position& position);

// The size of the drift to maturity of the natural log price or, under Bachelier, of the price.
// Jumps' compensation is included.
double total_drift_of(const Position& position);

// How far one price is above another, in that same quantity.
double model_distance(const Position& position, double from, double to);

Shape walked_shape(const Position& position, Estimation estimation);
Prepared prepare_walks(const Position& position, Estimation estimation,
                       const ProgramSource& source);

}  // namespace optmc
