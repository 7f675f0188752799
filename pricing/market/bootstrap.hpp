// Zero rates from discount factors and from par yields, with the same bits on every machine.
#pragma once

#include "optmc/market.hpp"

namespace optmc {

// The factor must be from 1e-40 to 1e40.
double zero_rate_of_discount(double time, double discount);

// Adds a last pillar, at which a bond that pays `yield` is worth par. Its coupons fall every half
// year back from `time`, and a shorter first period compounds, so flat par yields give a flat
// curve. Returns false, and adds nothing, if no forward rate within 500% a year will do.
[[nodiscard]] bool add_par_pillar(Curve& curve, double time, double yield);

}  // namespace optmc
