// Sensitivities the slow way: by moving one of the user's numbers, and pricing again.
#pragma once

#include <vector>

#include "tests/support/random_contracts.hpp"
#include "tests/support/reference.hpp"
#include "tests/support/trades.hpp"

namespace optmc::test {

Settings with_sensitivities(Settings settings);

// Fixes what would otherwise follow a spot: the `initial` prices, and strikes given as moneyness.
// It gives each pair of underlyings a correlation of its own, and leaves no tie between their
// levels.
RandomTrade pinned(RandomTrade one);

// The rows of every input that the trade, which names its `underlyings`, may depend on.
std::vector<Sensitivity> inputs_of(const RandomTrade& one);

// The one of `rows` with the same input. One that is absent is 0.
Estimate figure_of(const Sensitivity& input, const std::vector<Sensitivity>& rows);

std::string name_of(const Sensitivity& row);

// The central difference on the settings' paths, for this share of the input's usual size.
Estimate bumped(const RandomTrade& one, const Sensitivity& input, double share,
                const Settings& settings);

// The sum of the rows of that kind of input.
Estimate total_of(std::string_view input, const std::vector<Sensitivity>& rows);

}  // namespace optmc::test
