// The vol at which a vanilla's closed form gives a premium.
#pragma once

#include <optional>
#include <string_view>

#include "optmc/position.hpp"

namespace optmc {

struct ImpliedVol {
    std::optional<double> vol;
    std::string_view why_none;  // such as "the premium is below the intrinsic value"
};

// For a vanilla under black-scholes, garman-kohlhagen, black76 or bachelier. The premium is for one
// unit, and the position's `vol` is not read. There is no vol where the premium cannot tell it.
ImpliedVol implied_vol(const Position& position, double premium);

}  // namespace optmc
