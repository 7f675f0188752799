// An American with constant rates, no cash dividends and one exercise boundary, by the integral
// equation of Andersen, Lake and Offengenden (2016).
#pragma once

#include <optional>

#include "pricing/american/option.hpp"

namespace optmc::american {

// Nothing for another option, or for terms that its few nodes cannot resolve.
std::optional<double> fixed_point_price(const Option& option);

}  // namespace optmc::american
