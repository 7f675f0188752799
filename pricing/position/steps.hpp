// How many time steps a valid position's paths take. That depends on the position alone.
#pragma once

#include "optmc/position.hpp"

namespace optmc {

// The fewest steps that a Heston path may take. `validate` refuses more than max_steps.
double least_heston_steps(const Position& position);

// The trapezoid rule errs by this share of the variance that is still reverting from v0 to theta.
double trapezoid_bias(const Position& position, double steps);

// That variance, as a share of all of it to maturity.
double reverting_share(const Position& position);

// The rough size of the bias that so many steps leave in a Heston position, over its payoff's
// stdev.
double heston_bias(const Position& position, double taken);

// The number of steps from one of the position's steps_of(position) dates to the next.
int substeps_of(const Position& position);

// The number of steps to maturity.
int model_steps_of(const Position& position);

}  // namespace optmc
