// The hashes by which two results are compared. Closed forms come from the system's libm, which
// differs between machines, so neither hash covers them.
#pragma once

#include <cstdint>

#include "optmc/result.hpp"
#include "optmc/risk.hpp"
#include "pricing/risk/plan.hpp"

namespace optmc {

// Sets `digest`, whose definition must never change, and `full_digest`. The first covers the paths,
// the payoff's statistics and each var and es; the second covers every simulated figure.
void set_digests(Valuation& valuation);

// A risk result's full digest. The order of the book's rows does not change it.
std::uint64_t full_digest_of(const RiskResult& result, const RiskPlan& plan);

}  // namespace optmc
