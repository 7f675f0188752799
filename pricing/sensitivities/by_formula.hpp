// The sensitivities of a trade that is priced by formula: differences of that formula.
#pragma once

#include <optional>
#include <vector>

#include "pricing/sensitivities/inputs.hpp"

namespace optmc {

struct FoundSensitivities {
    std::vector<Sensitivity> rows;
    std::vector<Diagnostic> warnings;
};

// Returns nothing if the valid trade has no formula, on its market or just beside it.
std::optional<FoundSensitivities> sensitivities_by_formula(const Trade& trade,
                                                           const MarketIndex& market);

// Leaves out the rows that have no name, or are exactly 0.
void drop_empty(std::vector<Sensitivity>& rows);

}  // namespace optmc
