// Turns an item's tallies into the figures that users see.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "engine/results/estimates.hpp"
#include "engine/stats/tail.hpp"
#include "optmc/result.hpp"
#include "pricing/position/greek_limits.hpp"

namespace optmc {

// These two leave `complete`, closed forms and warnings to the caller.
Valuation simulated_valuation(const Evidence& evidence, std::span<const TailAnswer> tails);
Valuation certain_valuation(const Job& job, const LossRule& rule, double price,
                            const std::array<double, greek_count>& greeks, std::uint64_t paths);

// Adds the position's closed forms, where it has them, and the price's z-score.
void add_closed_forms(const Position& position, Valuation& result);

}  // namespace optmc
