// The bias that its bumps leave in each of a position's Greeks.
#pragma once

#include "pricing/analytic/black.hpp"
#include "pricing/arithmetic.hpp"

namespace optmc {

// Takes the same differences, and ones half as wide, of a closed form: the position's own, or else
// that of a position like it. Gives 0 where there is none. This uses the system's libm.
GreekValues bump_bias(const Position& position, Arithmetic arithmetic);

}  // namespace optmc
