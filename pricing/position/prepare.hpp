// Turns a valid position into the constants of its simulation, once, on the host.
#pragma once

#include "optmc/position.hpp"
#include "pricing/paths/prepared.hpp"
#include "pricing/program/simplify.hpp"

namespace optmc {

Shape shape_of(const Position& position, Estimation estimation);

// Whether the position takes the tuned kernel, whose Greeks need no bumps.
bool is_fused(const Position& position, Estimation estimation);

LossRule loss_rule_of(const Position& position);

// The standard deviation of the price at maturity, to first order.
double price_deviation(const Position& position);

// A rough guess at the standard deviation of the payoff, in money.
double payoff_deviation(const Position& position);

void refuse_overflowing_greeks(const Prepared& prepared);

// Throws InputError if the Greeks would overflow. A certain position (certain.hpp) is walked once,
// and its `typical` channels are its figures.
Prepared prepare(const Position& position, Estimation estimation,
                 const ProgramSource& source = new_program);

}  // namespace optmc
