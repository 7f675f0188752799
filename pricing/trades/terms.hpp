// Finds the value of each term that a trade's contract takes, and refuses what it does not take.
#pragma once

#include "pricing/trades/resolved.hpp"

namespace optmc {

// Fills in `weights` and `inputs`, from the contract and the assets. Throws InputError.
void resolve_terms(const Trade& trade, ResolvedTrade& resolved);

}  // namespace optmc
