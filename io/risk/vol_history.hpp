// Reads a history of implied vols, and puts them beside the prices of the same dates.
#pragma once

#include "io/risk/moves.hpp"
#include "io/series/dated_values.hpp"

namespace optmc::io {

// Adds a column such as "ACME.vol" to `prices` for each underlying with options that the table has.
// A date that the table lacks is a gap. Throws InputError.
void add_vol_history(Table table, const MovesOptions& options, DatedValues& prices,
                     Diagnostics& diagnostics);

}  // namespace optmc::io
