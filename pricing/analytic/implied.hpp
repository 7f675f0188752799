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

// For a European vanilla under black-scholes, garman-kohlhagen, black76 or bachelier. The premium
// is for one unit, and the position's `vol` is not read. The vol is within 1e-10 wherever the
// premium's digits can tell it so closely, and there is none where they leave over 1e-8 in doubt.
ImpliedVol implied_vol(const Position& position, double premium);

}  // namespace optmc
