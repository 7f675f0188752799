// Flat tables of results, by row or by column, and their CSV.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "io/output/tree_writer.hpp"
#include "io/text/text.hpp"

namespace optmc::io {

using Cell =
    std::variant<std::monostate, bool, std::uint64_t, double, std::string, std::vector<double>>;

template <class Type>
Cell cell_of(const std::optional<Type>& value) {
    return value ? Cell{*value} : Cell{};
}

// Short tables are lists of Records.

struct NamedCell {
    std::string name;
    Cell cell;
};

using Record = std::vector<NamedCell>;

// Writes the cells as members of the current object.
void write_fields(TreeWriter& out, const Record& record);

// Writes a list with an object for each record.
void write_records(TreeWriter& out, std::span<const Record> records);

// A table with a row for each position computes its cells on demand. It serves CSV, and the columns
// that C and Python get.

struct ResultColumn {
    enum class Type { number, count, flag, text, numbers };

    std::string header;
    Type type;
    std::function<Cell(std::size_t row)> cell;  // may be called on several threads at once

    // Whether number_in can read its cells.
    [[nodiscard]] bool is_numeric() const { return type != Type::text && type != Type::numbers; }
};

struct ResultTable {
    std::size_t rows = 0;
    std::vector<ResultColumn> columns{};

    // Adds a column that is empty in every row but one.
    void add_lone_cell(std::string header, ResultColumn::Type type, Cell cell, std::size_t row = 0);

    [[nodiscard]] Record record(std::size_t row) const;
};

// "a | b". It is empty for an empty list.
Cell list_cell(std::span<const std::string> texts);

// "1.5;-2". What is not finite is left empty.
std::string joined_numbers(std::span<const double> numbers);

// A cell of a numeric column. A missing cell is NaN, and a flag is 0 or 1.
inline double number_in(const Cell& cell) {
    if (const auto* const number = std::get_if<double>(&cell)) return *number;
    if (const auto* const count = std::get_if<std::uint64_t>(&cell))
        return static_cast<double>(*count);
    if (const auto* const flag = std::get_if<bool>(&cell)) return *flag ? 1 : 0;
    return std::numeric_limits<double>::quiet_NaN();
}

// CSV follows RFC 4180, but its lines end in a bare newline. Numbers read back to the same bits.
// Text that a spreadsheet would run as a formula gets an apostrophe in front, and control
// characters other than tab and newline are spelt out.

// The records all have the same names.
std::string to_csv(std::span<const Record> records);

void write_csv(const ResultTable& table, unsigned threads, const Sink& sink);

// The rows from `first` up to `end`, with the headers above row 0.
void write_csv(const ResultTable& table, std::size_t first, std::size_t end, unsigned threads,
               const Sink& sink);

}  // namespace optmc::io
