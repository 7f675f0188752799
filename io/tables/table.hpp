// A file's rows as cells of text under their headers, whatever the format and the subject.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/tables/cells.hpp"
#include "io/text/diagnostics.hpp"

namespace optmc::io {

struct TableCell {
    std::string_view text{};
    bool is_number = false;  // by the format's own grammar, as in JSON: no convention applies
};

// How many of a column's values pass a test.
struct Share {
    std::size_t passing = 0;
    std::size_t values = 0;

    [[nodiscard]] bool any() const { return passing > 0; }
    [[nodiscard]] bool most() const { return 2 * passing > values; }
    [[nodiscard]] bool all() const { return any() && passing == values; }
};

// All the text is in one string, so a cell costs four bytes beyond its own.
class Table {
public:
    std::string name;  // for messages
    std::vector<std::string> headers;
    char separator = ',';
    std::vector<std::string> outer_keys;  // of a JSON object around the list of rows

    // Both throw InputError past max_positions rows.
    void limit_rows(std::size_t rows, std::size_t line) const;
    void add_row(std::size_t line, std::span<const TableCell> cells);
    void drop_last_row();

    // A row whose cells cannot be matched to the headers stays, with the reason.
    void set_fault(std::size_t row, std::string fault);
    [[nodiscard]] bool is_faulty(std::size_t row) const { return rows_[row].faulty; }

    [[nodiscard]] std::size_t rows() const { return rows_.size(); }
    [[nodiscard]] std::size_t line(std::size_t row) const { return rows_[row].line; }
    [[nodiscard]] std::size_t width(std::size_t row) const { return rows_[row].width; }

    // Empty past the end of the row.
    [[nodiscard]] TableCell cell(std::size_t row, std::size_t column) const;

    // Calls visit(row, cell) for the column's values: those not missing, in rows with no fault.
    template <class Visit>
    void for_each_value(std::size_t column, const Visit& visit) const {
        for (std::size_t row = 0; row < rows(); ++row) {
            if (const TableCell at = cell(row, column); !is_faulty(row) && !is_missing(at.text)) {
                visit(row, at);
            }
        }
    }

    template <class Test>
    [[nodiscard]] Share share(std::size_t column, const Test& passes) const {
        Share found;
        for_each_value(column, [&](std::size_t /*row*/, TableCell at) {
            ++found.values;
            found.passing += passes(at.text) ? 1 : 0;
        });
        return found;
    }

    // For a diagnostic about this file.
    [[nodiscard]] About about(std::string_view field = {}) const { return {name, 0, field}; }

    // These throw InputError: "book.csv: <problem>", or "book.csv, line 3: <problem>".
    [[noreturn]] void refuse(Code code, Message problem, std::string_view field = {}) const;
    [[noreturn]] void refuse_line(Code code, std::size_t line, Message problem,
                                  std::string_view field = {}) const;
    [[noreturn]] void refuse_faulty(std::size_t row) const;

private:
    struct Row {
        std::size_t text_start;
        std::size_t first_cell;
        std::size_t line;
        std::uint32_t width;
        bool faulty;
    };

    struct CellEnd {
        std::uint32_t offset : 31;  // from the start of the row's text
        std::uint32_t is_number : 1;
    };

    std::string text_;
    std::vector<CellEnd> ends_;
    std::vector<Row> rows_;
    std::map<std::size_t, std::string> faults_;
};

}  // namespace optmc::io
