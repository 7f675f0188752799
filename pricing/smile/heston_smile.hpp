// The Black total vols of Heston's model at one expiry, by k = ln(strike / forward).
//
// Only the maturity and Heston's parameters are read from a position.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "optmc/position.hpp"

namespace optmc::smile {

// Over sqrt(F K). A lower price is not resolved, and has the vol of this one.
inline constexpr double least_heston_price = 1e-12;

// By the closed form of a position.
std::optional<double> heston_total_vol(Position model, double k);

// Many strikes at about the cost of one. It is less exact for the wildest parameters.
std::vector<double> heston_total_vols(const Position& model, std::span<const double> ks);

}  // namespace optmc::smile
