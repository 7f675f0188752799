// Says when a simulated figure should not be taken at its word.
#pragma once

#include "engine/valuation.hpp"

namespace optmc {

// With fewer effective paths than this, a standard error is itself mostly noise.
inline constexpr double least_effective_paths = 25;

// Whether this many paths go far enough out to see most of the payoff's variance.
bool reaches_variance(const Prepared& prepared, std::uint64_t paths);

void add_warnings(const Job& job, const Prepared& prepared, const Sample& payoff,
                  Valuation& valuation);

}  // namespace optmc
