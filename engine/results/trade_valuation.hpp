// The parts of a result that only a contract has, from its tallies.
#pragma once

#include "engine/results/estimates.hpp"
#include "optmc/result.hpp"

namespace optmc {

// Throws InputError, with the line at fault, if the contract had no finite outcome on some path.
void refuse_contract_faults(const Evidence& evidence);

// Adds the cash flows, the Greeks by underlying, any closed forms and the warnings, and sets the
// digests again.
void complete_trade(const Evidence& evidence, Valuation& result);

}  // namespace optmc
