// Gives a program's output the derivatives that come from its jumps, which no path shows by itself.
//
// Where a comparison of a and b makes the outcome jump, the price gains the derivative of a - b,
// times the density of a - b at 0, times the size of the jump. The paths within a narrow band of
// that edge stand for those on it. Each path picks one of the edges that it comes near, at random
// and by their weights, and carries a *twin* that takes the other side there. The difference
// between their outcomes is the jump. So no count or flag is ever blended.
//
// A Poisson count is an edge too, with no band: its twin has one jump more.
#pragma once

#include "pricing/program/recorder.hpp"

namespace optmc::adjoint {

// The output is good for nothing but its derivatives.
Trace with_jumps(const Trace& trace);

// Whether it has a quotient such as x / abs(x), which may jump with no comparison to show it.
bool divides_at_a_kink(const Trace& trace);

// A program that tallies a - b at each such comparison, for a Pilot. It is empty if there is none.
Trace pilot_of(const Trace& trace);

}  // namespace optmc::adjoint
