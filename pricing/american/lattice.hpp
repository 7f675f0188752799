// Any American or Bermudan vanilla with a vol above 0, on a trinomial lattice.
//
// The nodes drift with the price, so the three chances are the same at every node and never
// negative. A move has a chance of about 1/6, which matches the normal's fourth moment.
#pragma once

#include <optional>

#include "pricing/american/option.hpp"

namespace optmc::american {

struct Resolution {
    double step = 0;      // in years
    int refinements = 0;  // how often the spacing is halved, on the way back to today
};

// One that prices the option within 2e-5 of its strike.
Resolution resolution_for(const Option& option);

// Nothing if that would take too long, or if its prices would overflow.
std::optional<Value> lattice_value(const Option& option, const Resolution& resolution);

}  // namespace optmc::american
