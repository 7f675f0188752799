// Derives the reverse pass of a program from its instructions.
//
// The new program walks a path forwards, and leaves on a tape what cannot be computed again: the
// draws, and the state at each pass of a loop. It then runs every loop backwards. Each pass takes
// its values off the tape, computes the rest again, and hands each result's adjoint to its
// operands. The adjoints of the table's marked numbers go to their slots.
#pragma once

#include "pricing/program/recorder.hpp"

namespace optmc::adjoint {

// The trace is from with_kinks_as_selects, and has one output. The new program's memory must begin
// as zeros, and it leaves those that it needs as zeros again.
Trace reversed(const Trace& trace);

}  // namespace optmc::adjoint
