// The closed form of a European call or put on a lognormal asset.
#pragma once

#include <array>

#include "optmc/position.hpp"
#include "pricing/position/forward.hpp"

namespace optmc {

// Delta, gamma, vega, theta and rho, in the units of optmc::Greeks.
using GreekValues = std::array<double, 5>;

// These use the system's libm, so they are shown beside simulated numbers and never feed them. With
// no volatility left they return the limits, which need no libm; gamma at the money is then 0.
double black_price(const ForwardTerms& terms);
GreekValues black_greeks(const Position& position, const ForwardTerms& terms);

}  // namespace optmc
