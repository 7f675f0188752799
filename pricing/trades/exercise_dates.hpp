// The dates on which a built-in payoff may be exercised, and the bias of those that stand in for an
// American's. docs/exercise.md has the rules.
#pragma once

#include <span>
#include <vector>

#include "pricing/trades/resolved.hpp"

namespace optmc {

// Whether the payoff looks at the trade's `steps` or `dates`.
bool reads_own_dates(const ResolvedTrade& trade);

// Those after today and before expiry. It also sets `exercises_today`, and throws InputError for a
// payoff that has no value before expiry.
std::vector<double> exercise_dates(const Trade& trade, std::span<const double> own_dates,
                                   ResolvedTrade& resolved);

// Fills in `rights` and `most_decisions`, once the past is known.
void resolve_rights(ResolvedTrade& trade);

// Roughly how much more an American is worth than the Bermudan that was found to be worth this.
double stand_in_bias(const ResolvedTrade& trade, const Valuation& found);

// For an American whose policy exercises today, and gains this much over waiting for the next date:
// whether a holder who is free to exercise at any time may do better by waiting.
bool may_wait_today(const ResolvedTrade& trade, const Valuation& found, double gain);

}  // namespace optmc
