// Reads the files that say how a book's underlyings move: factors, or a history of prices. Each
// reader throws InputError at the first fault, naming the file, the line and the column.
#pragma once

#include <cstdint>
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

inline std::string vol_factor_of(std::string underlying) {
    return underlying.append(vol_suffix);
}

struct HistorySettings {
    std::optional<std::string> column{};    // the label of the prices, if it is not a usual one
    Gaps gaps = Gaps::refuse;               // a job passes the field's default, which is to drop
    std::optional<std::uint32_t> window{};  // the number of daily moves to keep
};

struct MovesOptions {
    // The book's underlyings. The file must have them all, and the result spells them as the book
    // does. If the book names none, this is one empty name, which matches the file's only
    // underlying.
    std::span<const std::string> underlyings{};
    std::span<const std::string> with_options{};  // those of them whose vols may move
    StatedConventions conventions{};
    std::optional<Unit> vol_unit{};
    std::optional<Unit> rate_unit{};  // applies to the drifts
    HistorySettings history{};
};

// The table has a row for each underlying, with its name, its vol, an optional drift, and its
// correlations in a column for each name. Half of the matrix is enough. The engine, not this
// reader, checks that the matrix is positive semidefinite.
Factors read_factors(const Table& table, const MovesOptions& options, Diagnostics& diagnostics);
Factors read_factors(Source source, const MovesOptions& options, Diagnostics& diagnostics);

struct DatedHistory {
    History prices;                   // only for the book's underlyings, and then for their vols
    std::vector<Date> dates;          // the date of each day in `prices`
    std::vector<std::string> labels;  // what the file calls each underlying's prices
};

// The table may have any shape that read_dated_values takes, and so may that of the implied vols.
DatedHistory read_history(Table table, const MovesOptions& options, Diagnostics& diagnostics,
                          std::optional<Table> vols = {});
DatedHistory read_history(Source source, const MovesOptions& options, Diagnostics& diagnostics,
                          std::optional<Table> vols = {});

}  // namespace optmc::io
