// Fits a Proxy to a contract's values at scattered moves.
#pragma once

#include <span>
#include <vector>

namespace optmc {

// Returns the proxy's numbers. `points` has each point's move in each of the `rows`.
std::vector<double> fit_proxy(std::span<const int> rows,
                              const std::vector<std::vector<double>>& points,
                              std::span<const double> values);

}  // namespace optmc
