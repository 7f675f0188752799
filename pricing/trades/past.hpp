// A seasoned trade's past: its contract is run on the host, over the closes of the dates up to
// today.
#pragma once

#include "pricing/trades/closes.hpp"
#include "pricing/trades/resolved.hpp"

namespace optmc {

// Both need the whole timeline, and throw InputError for a close that is missing.

// Gives `initial` the closes on a start that is past.
void resolve_initial(const Trade& trade, const Closes& closes, ResolvedTrade& resolved);

// Takes the past dates out of the timeline, and leaves what they did in the contract's inputs and
// in the blocks. It needs to know which prices the blocks read.
void resolve_past(const Trade& trade, const Closes& closes, ResolvedTrade& resolved);

}  // namespace optmc
