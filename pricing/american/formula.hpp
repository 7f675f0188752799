// The price and Greeks of an American or Bermudan vanilla, by the method that suits it.
//
// All of it is the project's own arithmetic, so the figures have the same bits everywhere.
#pragma once

#include <optional>

#include "pricing/american/option.hpp"
#include "pricing/analytic/black.hpp"
#include "pricing/analytic/implied.hpp"

namespace optmc::american {

// Within 2e-5 of the strike. There is none for terms so extreme that no method here is.
std::optional<double> price_of(const Option& option);

// They are finite. Theta moves today and holds the dates, and rho moves every period's rate.
std::optional<GreekValues> greeks_of(const Option& option);

// The vol at which `price_of` gives the premium. The option's own is not read.
ImpliedVol implied_vol(Option option, double premium);

}  // namespace optmc::american
