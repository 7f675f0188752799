// The cells of one sheet, as the lines of a CSV file would have them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <utility>

#include "io/tables/csv_lines.hpp"
#include "io/workbooks/workbook.hpp"

namespace optmc::io {

inline constexpr std::size_t max_sheet_cells = 100'000'000;  // its rows times its columns

struct SheetLines {
    Table rows;  // those that are not blank, each from column A to its last value
    std::size_t first_column = SIZE_MAX;
    std::size_t end_column = 0;

    // The last line of each cell that is merged with those below it, by its line and column.
    std::map<std::pair<std::size_t, std::size_t>, std::size_t> merged;

    Occurrences bare_serials;  // plain numbers that may be dates counted from 1904

    // Gives `take` each line's number and cells, all of one width, until it returns false. A merged
    // cell below `header_line` is repeated on each of its lines.
    void each(std::size_t header_line, const std::function<bool(std::size_t, Cells)>& take) const;
};

// Reads no more than `most_rows` rows. Messages call the sheet `name`.
SheetLines lines_of(const Workbook& workbook, const Worksheet& sheet, std::string name,
                    std::size_t most_rows = SIZE_MAX);

}  // namespace optmc::io
