// What is doubtful in a book's risk.
#pragma once

#include <span>
#include <vector>

#include "pricing/risk/plan.hpp"

namespace optmc {

// Those about the trades, the moves, and what happens within the horizon.
std::vector<Diagnostic> warnings_of(const RiskPlan& plan);

// Warns if the tables' error matters beside the tails.
std::optional<Diagnostic> large_table_error(const RiskResult& result);

}  // namespace optmc
