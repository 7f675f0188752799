// Reads one position or trade from a request's fields, with the files that they name.
#pragma once

#include <vector>

#include "commands/request.hpp"
#include "io/trades/holding.hpp"

namespace optmc::commands {

// The fields that describe a holding and its market.
std::vector<io::Field> holding_fields();

// Reads and validates what `price` prices. Throws InputError.
io::Holding read_holding(const Request& request, io::Diagnostics& diagnostics);

// The same, for a trade that is wanted only for its paths. It needs no payoff, type or strike, and
// without a maturity it ends on its last date. Its `trade` and `market` are always set.
io::Holding read_holding_for_paths(const Request& request, io::Diagnostics& diagnostics);

// The two steps of both, for many holdings on one market.
io::Market read_market_of_holding(const Request& request, io::Diagnostics& diagnostics);
io::Holding read_holding(const Request& request, const io::Market& market,
                         io::Diagnostics& diagnostics, io::Purpose purpose);

}  // namespace optmc::commands
