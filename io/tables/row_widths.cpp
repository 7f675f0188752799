// Tells the rows that have lost or gained a cell from those that only end early.
#include "io/tables/row_widths.hpp"

#include <fmt/format.h>

#include <map>

namespace optmc::io {
namespace {

struct Widths {
    std::size_t named = 0;   // the columns up to the last one that has a header
    std::size_t needed = 0;  // and up to the last one that is read
    std::size_t rows = 0;
    std::size_t short_rows = 0;
    bool some_end_empty = false;
    std::map<std::size_t, std::size_t> rows_of_width{};

    [[nodiscard]] bool is_usual(std::size_t width) const {
        return 2 * rows_of_width.at(width) > rows;
    }

    // Whether the writer leaves out the empty cells at the ends of rows. One short row among many
    // full ones has more likely lost a cell.
    [[nodiscard]] bool are_trimmed() const {
        return rows_of_width.size() == 1 ||
               (!some_end_empty && (short_rows > 1 || 2 * short_rows >= rows));
    }
};

Widths widths_of(const Table& table, const KnowsHeader& needs) {
    Widths widths;
    for (std::size_t column = 0; column < table.headers.size(); ++column) {
        if (table.headers[column].empty()) continue;
        widths.named = column + 1;
        if (needs(table.headers[column])) widths.needed = column + 1;
    }
    for (std::size_t row = 0; row < table.rows(); ++row) {
        if (table.is_faulty(row)) continue;
        const std::size_t width = table.width(row);
        ++widths.rows;
        ++widths.rows_of_width[width];
        widths.short_rows += width < widths.named ? 1 : 0;
        widths.some_end_empty = widths.some_end_empty || table.cell(row, width - 1).text.empty();
    }
    return widths;
}

// An unquoted 4,400 shifts the later cells right, and the cell that it pushes past the header may
// be empty. So a row may have extra empty cells only if most rows do.
bool fits_header(const Table& table, std::size_t row, const Widths& widths) {
    const std::size_t width = table.width(row);
    if (width < widths.named) {
        return width > 1 && (width >= widths.needed || widths.are_trimmed());
    }
    for (std::size_t column = table.headers.size(); column < width; ++column) {
        if (!widths.is_usual(width) || !table.cell(row, column).text.empty()) return false;
    }
    return true;
}

}  // namespace

void check_widths(Table& table, const KnowsHeader& needs, Diagnostics& diagnostics) {
    const Widths widths = widths_of(table, needs);
    Occurrences doubtful;
    for (std::size_t row = 0; row < table.rows(); ++row) {
        if (table.is_faulty(row)) continue;
        const std::size_t width = table.width(row);
        if (!fits_header(table, row, widths)) {
            table.set_fault(row, wrong_width(table, row));
        } else if (width < widths.needed || (width < widths.named && !widths.is_usual(width))) {
            doubtful.add(table.line(row));
        }
    }
    diagnostics.warn_at(doubtful, codes::assumed, table.about(),
                        "fewer cells than the header, so the last columns are taken as empty");
}

std::string wrong_width(const Table& table, std::size_t row) {
    const std::size_t width = table.width(row);
    const std::size_t full = table.headers.size();
    return fmt::format("{} cell{} where the header has {}: {}", width, width == 1 ? "" : "s", full,
                       width > full
                           ? "put quotes around a cell that holds the separator, such as \"4,400\""
                           : "give each column a cell, even if empty");
}

}  // namespace optmc::io
