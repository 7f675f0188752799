// Says when a simulated figure should not be taken at its word.
#pragma once

#include "engine/results/estimates.hpp"
#include "optmc/result.hpp"

namespace optmc {

// With fewer effective paths than this, a standard error is itself mostly noise.
inline constexpr double least_effective_paths = 25;

// Whether this many paths go far enough out to see most of the payoff's variance.
bool reaches_variance(const Prepared& prepared, std::uint64_t paths);

void add_barrier_warning(const Position& position, Valuation& valuation);

void add_warnings(const Evidence& evidence, const Sample& payoff, const Estimate& price,
                  Valuation& valuation);

}  // namespace optmc
