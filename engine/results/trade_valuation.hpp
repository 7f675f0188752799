// The parts of a result that only a contract has, from its tallies.
#pragma once

#include "engine/results/estimates.hpp"
#include "optmc/result.hpp"
#include "pricing/trades/flat.hpp"
#include "pricing/trades/formula.hpp"

namespace optmc {

// Throws InputError, with the line at fault, if the contract had no finite outcome on some path.
void refuse_contract_faults(const Evidence& evidence);

// Adds the cash flows, the Greeks by underlying, any closed forms and the warnings, and sets the
// digests again.
void complete_trade(const Evidence& evidence, const std::optional<FormulaFigures>& of_exercise,
                    Valuation& result);

// Turns the result of a trade's flat equivalent into the trade's own.
void complete_flat_trade(const BeyondFlat& beyond, Valuation& result);

// The result of a forward or a future, which is exact and has no tails.
Valuation linear_valuation(const Job& job, const Position& position, const CertainFigures& figures,
                           std::uint64_t paths);

// The same for any trade that is priced by its formula.
Valuation formula_valuation(const Job& job, const Position& position, const FormulaFigures& figures,
                            std::uint64_t paths);

}  // namespace optmc
