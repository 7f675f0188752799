// Says when a simulated figure should not be taken at its word.
#pragma once

#include "engine/valuation.hpp"

namespace optmc {

// With fewer effective paths than this, a standard error is itself mostly noise.
inline constexpr double least_effective_paths = 25;

void add_warnings(const Job& job, const Prepared& prepared, const Sample& payoff,
                  Valuation& valuation);

}  // namespace optmc
