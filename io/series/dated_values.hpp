// Turns a table of any shape into values by date and by name. It passes no judgement on the values:
// they may have gaps, be of any sign, and lie any number of days apart.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "io/infer/conventions.hpp"
#include "io/series/series.hpp"
#include "io/tables/table.hpp"
#include "io/text/dates.hpp"

namespace optmc::io {

struct DatedValues {
    struct Cell {
        double value = std::numeric_limits<double>::quiet_NaN();
        std::uint32_t line = 0;  // for a gap that has no row, the line of another cell of its date
        bool percent = false;    // it had a percent sign, and `value` is the fraction

        [[nodiscard]] bool is_gap() const { return std::isnan(value); }
    };

    std::string file{};
    std::vector<std::string> names{};   // those of the request that the table has
    std::vector<std::string> labels{};  // for each name, what the file calls its values
    std::vector<Date> dates{};          // the oldest first
    std::vector<Cell> cells{};          // by date, and then by name

    [[nodiscard]] const Cell& at(std::size_t day, std::size_t name) const {
        return cells[day * labels.size() + name];
    }
};

struct DatedRequest {
    // One empty name stands for the table's only one.
    std::span<const std::string> names{};
    std::optional<std::string> column{};  // the label to take, in place of the best close
    StatedConventions conventions{};
    std::string_view field{};    // names the values in errors, as "close" does
    std::string_view allowed{};  // completes "use ..." for a cell that is no number
    SeriesUse use = SeriesUse::history;
};

// `table` comes from read_lines, or from memory. Every value has labels, from the header rows above
// it and from the words beside it, and has the date that is nearest on its left. A name's values
// are those labelled with it and with the best measure. Throws InputError at the first fault.
DatedValues read_dated_values(Table table, const DatedRequest& request, Diagnostics& diagnostics);

}  // namespace optmc::io
