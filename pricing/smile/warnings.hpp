// Finds the quotes that have arbitrage, and words what a user should know of a fit.
#pragma once

#include <string>
#include <vector>

#include "pricing/smile/quote_fit.hpp"

namespace optmc::smile {

// Tests the quotes themselves. Arbitrage that 0.01 vol points would remove is taken for rounding.
std::vector<Arbitrage> arbitrage_of(const QuoteFit& fit, const std::vector<ExpiryQuotes>& expiries);

// Such as "strike 95 in 30 days".
std::string place_of(const VolQuote& quote);

std::vector<Diagnostic> warnings_of(const QuoteFit& fit, std::size_t limited_nodes,
                                    const std::string& underlying);

}  // namespace optmc::smile
