// Reads the numbers of a grid, and words their faults.
#include "io/tables/grid.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/text/text.hpp"

namespace optmc::io {

Grid::Grid(const Table& table, const Conventions& conventions, std::span<const std::size_t> columns)
    : table_(&table) {
    const auto has_mark = [](std::string_view text) {
        return text.find_first_of(".,") != std::string_view::npos && is_number(text);
    };
    const auto telling = std::ranges::find_if(
        columns, [&](std::size_t column) { return table.any_value(column, {has_mark}); });
    if (telling != columns.end()) mark_ = conventions.decimal_mark(*telling);
}

std::optional<Grid::Number> Grid::number(std::size_t row, std::size_t column,
                                         std::string_view allowed, int shift) const {
    if (const auto held = table_->number(row, column); held && shift == 0) {
        return Number{*held, false, false};
    }
    const TableCell cell = table_->cell(row, column);
    if (is_missing(cell.text)) return std::nullopt;
    const DecimalMark mark = mark_of(cell, mark_);
    const auto spelt = scan_number(cell.text);
    const auto value = spelt ? spelt->value(mark, spelt->percent ? -2 : shift) : std::nullopt;
    if (spelt && value) return Number{*value, spelt->percent, spelt->currency};
    if (spelt && is_number(cell.text) && !spelt->fits(mark)) {
        refuse_value(row, column,
                     fmt::format("a decimal {}, as the rest of the file does", name_of(mark)));
    }
    refuse_value(row, column, allowed);
}

void Grid::refuse(Code code, std::size_t row, std::size_t column, const Message& problem) const {
    table_->refuse_line(code, table_->line(row),
                        message("column {}: {}", in_quotes(table_->headers[column]), problem),
                        field_);
}

void Grid::refuse_value(std::size_t row, std::size_t column, std::string_view allowed) const {
    refuse(codes::not_allowed, row, column,
           fmt::format("{} is not allowed: use {}", in_quotes(trim(table_->cell(row, column).text)),
                       allowed));
}

}  // namespace optmc::io
