// Rows of cells under headers, from a file of any format or from columns in memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/tables/cells.hpp"
#include "io/tables/input_column.hpp"
#include "io/text/diagnostics.hpp"

namespace optmc::io {

// A test of a cell's text. If `on_number` is given, it must agree with `on_text` about the decimal
// of any number. It spares the printing of cells that are held as numbers.
struct ValueTest {
    std::function<bool(std::string_view)> on_text;
    bool (*on_number)(double) = nullptr;
};

// word_test is for a test that no number passes, and number_test for one that every number passes.
ValueTest word_test(std::function<bool(std::string_view)> on_text);
ValueTest number_test(std::function<bool(std::string_view)> on_text);

// A file's text is kept in one string, so each cell costs only four bytes more than its text.
class Table {
public:
    std::string name;  // the file's name, for messages
    std::vector<std::string> headers;
    char separator = ',';
    bool is_delimited = false;            // true for CSV, where a cell is known only by its place
    std::vector<std::string> outer_keys;  // in JSON, the keys beside the list of rows

    // Makes room for at most so much, which spares a long table the copies of growing.
    void reserve(std::size_t rows, std::size_t cells, std::size_t bytes);

    // Both throw InputError past max_positions rows.
    void limit_rows(std::size_t rows, std::size_t line) const;
    void add_row(std::size_t line, std::span<const TableCell> cells);
    void drop_last_row();

    // For a table with a row for each underlying. Throws InputError past max_underlyings rows.
    void limit_underlyings() const;

    // A row whose cells cannot be matched to the headers is kept, and marked with the reason.
    void set_fault(std::size_t row, std::string fault);
    [[nodiscard]] bool is_faulty(std::size_t row) const { return rows_[row].faulty; }

    [[nodiscard]] std::size_t rows() const { return rows_.size(); }
    [[nodiscard]] std::size_t line(std::size_t row) const { return rows_[row].line; }
    [[nodiscard]] std::size_t width(std::size_t row) const { return rows_[row].width; }

    // A cell past the end of its row is empty.
    [[nodiscard]] TableCell cell(std::size_t row, std::size_t column) const;

    // Gives the value of a cell that is held as a number, which is quicker than parsing its text.
    [[nodiscard]] std::optional<double> number(std::size_t row, std::size_t column) const {
        const auto held = columns_.empty() ? std::nullopt : columns_[column].number(row);
        return held ? std::optional{*held + 0.0} : held;  // -0 becomes 0, as in parse_number
    }

    // Whether the cell is one of its column's values: it is not missing, and its row has no fault.
    [[nodiscard]] bool has_value(std::size_t row, std::size_t column) const {
        return !is_faulty(row) && (number(row, column) || !is_missing(cell(row, column).text));
    }

    // Whether any, over half, or all of a column's values pass; each is false if there are none.
    [[nodiscard]] bool any_value(std::size_t column, const ValueTest& test) const;
    [[nodiscard]] bool most_values(std::size_t column, const ValueTest& test) const;
    [[nodiscard]] bool all_values(std::size_t column, const ValueTest& test) const;

    // A copy in which some cells are empty.
    [[nodiscard]] Table without(
        const std::function<bool(std::size_t row, std::size_t column)>& is_left_out) const;

    // Names this file, and optionally a field, for a diagnostic.
    [[nodiscard]] About about(std::string_view field = {}) const { return {name, 0, field}; }

    // These throw InputError: "book.csv: <problem>", or "book.csv, line 3: <problem>".
    [[noreturn]] void refuse(Code code, Message problem, std::string_view field = {}) const;
    [[noreturn]] void refuse_line(Code code, std::size_t line, Message problem,
                                  std::string_view field = {}) const;
    [[noreturn]] void refuse_faulty(std::size_t row) const;

private:
    friend Table table_of(std::string name, std::span<const InputColumn> columns);

    [[nodiscard]] bool passes(std::size_t row, std::size_t column, const ValueTest& test) const;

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
    std::span<const InputColumn> columns_;  // in place of text_ and ends_, for a table from memory
    std::vector<Row> rows_;
    std::map<std::size_t, std::string> faults_;
};

// The rows get the lines that they would have in a file, below one line of headers. Throws
// InputError if the columns differ in length. The columns must outlive the table.
Table table_of(std::string name, std::span<const InputColumn> columns);

}  // namespace optmc::io
