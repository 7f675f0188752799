// The hashes by which two results are compared. Closed forms come from the system's libm, which
// differs between machines, so neither hash covers them.
#pragma once

#include <cstdint>

#include "optmc/result.hpp"
#include "optmc/risk.hpp"
#include "pricing/risk/plan.hpp"

namespace optmc {

// Sets `digest`, whose bytes are fixed for good, and `full_digest`.
void set_digests(Valuation& valuation);

// The order of the book's rows does not change this.
std::uint64_t full_digest_of(const RiskResult& result, const RiskPlan& plan);

}  // namespace optmc
