// Rewrites a trace in fewer kinds of instruction, before its derivatives are taken.
#pragma once

#include "pricing/program/recorder.hpp"

namespace optmc::adjoint {

// Leaves no shortcut, and no value that is infinite or NaN because its branch is not taken. Such a
// value has an adjoint of 0, which must stay 0 when it is multiplied.
Trace with_finite_values(const Trace& trace);

// The `immediate` of the comparison that a kink becomes. Near a tie, either side of it will do.
inline constexpr std::uint64_t at_kink = 1;

// Each min, max, magnitude and positive_part that has a derivative becomes a select. A variable is
// no longer read where its value is at hand.
Trace with_kinks_as_selects(const Trace& trace);

}  // namespace optmc::adjoint
