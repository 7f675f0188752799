// Reads the files that say how a book's underlyings move: factors, or a history of prices. Each
// reader throws InputError at the first fault, naming the file, the line and the column.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "io/fields/fields.hpp"
#include "io/infer/conventions.hpp"
#include "io/tables/read_table.hpp"
#include "io/text/dates.hpp"
#include "optmc/risk.hpp"

namespace optmc::io {

struct MovesOptions {
    // The book's underlyings. The file must have them all, and the result spells them as the book
    // does. If the book names none, this is one empty name, which matches the file's only
    // underlying.
    std::span<const std::string> underlyings{};
    StatedConventions conventions{};
    std::optional<Unit> vol_unit{};
    std::optional<Unit> rate_unit{};  // applies to the drifts
};

// The table has a row for each underlying, with its name, its vol, an optional drift, and its
// correlations in a column for each name. Half of the matrix is enough. The engine, not this
// reader, checks that the matrix is positive semidefinite.
Factors read_factors(const Table& table, const MovesOptions& options, Diagnostics& diagnostics);
Factors read_factors(Source source, const MovesOptions& options, Diagnostics& diagnostics);

struct DatedHistory {
    History prices;           // only for the book's underlyings
    std::vector<Date> dates;  // the date of each day in `prices`
};

// The table has a row for each day, in any order, with its date and each underlying's close.
DatedHistory read_history(const Table& table, const MovesOptions& options,
                          Diagnostics& diagnostics);
DatedHistory read_history(Source source, const MovesOptions& options, Diagnostics& diagnostics);

}  // namespace optmc::io
