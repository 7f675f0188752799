// From what was tallied to the figures that users see.
#pragma once

#include <cstdint>
#include <span>

#include "engine/results/estimates.hpp"
#include "engine/stats/tail.hpp"
#include "optmc/result.hpp"

namespace optmc {

// These leave `complete` to the caller.
Valuation simulated_valuation(const Evidence& evidence, std::span<const TailAnswer> tails);
Valuation certain_valuation(const Job& job, const Position& position, std::uint64_t paths);

}  // namespace optmc
