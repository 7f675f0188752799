// The files that say how a book's underlyings move. Each throws InputError for its first fault,
// naming the file, the line and the column.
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
    // The book's, which the file must have and whose spelling the result takes. A book that names
    // none has one empty name, which stands for the file's only underlying.
    std::span<const std::string> underlyings{};
    StatedConventions conventions{};
    std::optional<Unit> vol_unit{};
    std::optional<Unit> rate_unit{};  // of the drifts
};

// A row for each underlying: its name, vol, drift if any, and a column of correlations for each
// name. Half of the matrix is enough. Whether such correlations can exist is for the engine.
Factors read_factors(const Table& table, const MovesOptions& options, Diagnostics& diagnostics);
Factors read_factors(Source source, const MovesOptions& options, Diagnostics& diagnostics);

struct DatedHistory {
    History prices;           // of the book's underlyings alone
    std::vector<Date> dates;  // of its days
};

// A row for each day, in any order: its date, and a column of closes for each underlying.
DatedHistory read_history(const Table& table, const MovesOptions& options,
                          Diagnostics& diagnostics);
DatedHistory read_history(Source source, const MovesOptions& options, Diagnostics& diagnostics);

}  // namespace optmc::io
