// Checks the members of a trade that need neither its market nor its contract's text.
#pragma once

#include "optmc/trade.hpp"

namespace optmc {

bool has_average(Payoff payoff);

// Whether the trade states its past, in place of fixings.
bool has_summary(const Trade& trade);

// Throws InputError for one that is out of range, or that the payoff has no use for.
void check_members(const Trade& trade);

}  // namespace optmc
