// How finely a valid position's paths are cut. It depends on the position alone.
#pragma once

#include "optmc/position.hpp"

namespace optmc {

// The fewest steps that a Heston path may take; validate holds this to max_steps.
double least_heston_steps(const Position& position);

// The rough size of the bias that a Heston position's steps leave, as a share of its price.
double heston_bias(const Position& position);

// The steps taken from one of the steps_of(position) dates to the next.
int substeps_of(const Position& position);

}  // namespace optmc
