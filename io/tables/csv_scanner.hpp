// Cuts CSV text into records of cells: RFC 4180, with any separator and any line ends.
#pragma once

#include <cstddef>
#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/tables/table.hpp"

namespace optmc::io {

inline constexpr std::size_t max_line_bytes = 1 << 20;

inline constexpr const char* open_quote_fault =
    "a quote opens a cell and does not close it: close it, or remove it";

// Blanks around a cell are dropped, and those inside its quotes are kept. A quote that is never
// closed spoils only its own line, and not the rows after it.
class CsvScanner {
public:
    CsvScanner(std::string_view text, char separator) : text_(text), separator_(separator) {}

    // Moves to the next record, if there is one. The other functions describe that record.
    bool next();

    [[nodiscard]] std::span<const TableCell> cells() const { return cells_; }
    [[nodiscard]] std::size_t line() const { return line_; }  // the record's first line
    [[nodiscard]] bool is_too_long() const { return too_long_; }
    [[nodiscard]] bool has_open_quote() const { return open_quote_; }

    // Two stray quotes on different lines make one valid cell out of all the rows between them.
    [[nodiscard]] bool has_swallowed_rows(std::size_t columns) const;

private:
    [[nodiscard]] bool ends_cell(std::size_t at) const;
    [[nodiscard]] std::size_t past_blanks(std::size_t at) const;
    [[nodiscard]] std::size_t closing_quote(std::size_t opening) const;
    bool take_quoted();
    void take_plain();

    std::string_view text_;
    char separator_;
    std::size_t at_ = 0;
    std::size_t line_ = 0;
    std::size_t next_line_ = 1;
    bool too_long_ = false;
    bool open_quote_ = false;
    std::vector<TableCell> cells_;
    std::deque<std::string> unescaped_;  // the cells in which "" was replaced by "
};

}  // namespace optmc::io
