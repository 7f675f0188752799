#include "io/tables/input_column.hpp"

#include <fmt/format.h>

#include <cmath>

#include "io/text/numbers.hpp"
#include "io/text/text.hpp"
#include "optmc/settings.hpp"

namespace optmc::io {

void InputColumn::add_text(std::string_view text) {
    text_ += text;
    ends_.push_back(text_.size());
    is_number_.push_back(false);
}

void InputColumn::add_number(double number) {
    std::isnan(number) ? add_text("") : add_decimal(fmt::to_string(number));
}

void InputColumn::add_decimal(std::string_view digits) {
    add_text(digits);
    is_number_.back() = true;
}

TableCell InputColumn::cell(std::size_t row) const {
    const std::size_t start = row == 0 ? 0 : ends_[row - 1];
    return {std::string_view{text_}.substr(start, ends_[row] - start), is_number_[row]};
}

void InputColumn::add_numbers(std::span<const double> numbers) {
    for (const double number : numbers) add_number(number);
}

Table table_of(std::string name, std::span<const InputColumn> columns) {
    const std::size_t rows = columns.front().rows();
    Table table;
    table.name = std::move(name);
    for (const InputColumn& column : columns) {
        if (column.rows() != rows) {
            table.refuse(
                codes::malformed,
                fmt::format("column {} has {} rows and column {} has {}: give each the same number",
                            in_quotes(columns.front().header()), with_commas(rows),
                            in_quotes(column.header()), with_commas(column.rows())));
        }
        table.headers.push_back(column.header());
    }
    table.limit_rows(rows, max_positions + 2);
    std::vector<TableCell> cells(columns.size());
    for (std::size_t row = 0; row < rows; ++row) {
        for (std::size_t i = 0; i < cells.size(); ++i) cells[i] = columns[i].cell(row);
        table.add_row(row + 2, cells);
    }
    return table;
}

}  // namespace optmc::io
