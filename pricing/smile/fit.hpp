// Fits a smile to each expiry's quotes in turn, from the first, free of arbitrage.
#pragma once

#include <vector>

#include "pricing/smile/smoothing.hpp"

namespace optmc::smile {

Knots knots_for(const std::vector<ExpiryQuotes>& expiries);

// Each expiry's total variance, as a spline in k.
std::vector<Coefficients> fit_smiles(const Knots& knots, std::vector<ExpiryQuotes> expiries);

}  // namespace optmc::smile
