// Stores a table's cells, and tests its columns.
#include "io/tables/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "engine/cpu/huge_pages.hpp"
#include "io/text/numbers.hpp"
#include "io/text/text.hpp"
#include "optmc/risk.hpp"
#include "optmc/settings.hpp"

namespace optmc::io {

ValueTest word_test(std::function<bool(std::string_view)> on_text) {
    return {std::move(on_text), [](double /*number*/) { return false; }};
}

ValueTest number_test(std::function<bool(std::string_view)> on_text) {
    return {std::move(on_text), [](double /*number*/) { return true; }};
}

void Table::reserve(std::size_t rows, std::size_t cells, std::size_t bytes) {
    cpu::reserve_huge(rows_, rows);
    cpu::reserve_huge(ends_, cells);
    cpu::reserve_huge(text_, bytes);
}

void Table::limit_rows(std::size_t rows, std::size_t line) const {
    if (rows > max_positions) {
        refuse_line(codes::over_limit, line,
                    fmt::format("over the limit of {} positions: split the file",
                                with_commas(max_positions)));
    }
}

void Table::limit_underlyings() const {
    if (rows() > max_underlyings) {
        refuse(codes::over_limit, fmt::format("{} rows are over the limit of {} underlyings",
                                              with_commas(rows()), with_commas(max_underlyings)));
    }
}

void Table::add_row(std::size_t line, std::span<const TableCell> cells) {
    constexpr std::size_t longest_row = 0x7fff'ffff;
    limit_rows(rows() + 1, line);
    const std::size_t start = text_.size();
    rows_.push_back({start, ends_.size(), line, static_cast<std::uint32_t>(cells.size()), false});
    for (const TableCell& cell : cells) {
        text_ += cell.text;
        if (text_.size() - start > longest_row) {
            refuse_line(codes::over_limit, line, "the row is over 2 GiB");
        }
        ends_.push_back({static_cast<std::uint32_t>(text_.size() - start) & 0x7fff'ffffU,
                         cell.is_number ? 1U : 0U});
    }
}

void Table::drop_last_row() {
    text_.resize(rows_.back().text_start);
    ends_.resize(rows_.back().first_cell);
    rows_.pop_back();
    faults_.erase(rows());
}

void Table::set_fault(std::size_t row, std::string fault) {
    rows_[row].faulty = true;
    faults_.emplace(row, std::move(fault));
}

TableCell Table::cell(std::size_t row, std::size_t column) const {
    if (!columns_.empty()) return columns_[column].cell(row);
    const Row& at = rows_[row];
    if (column >= at.width) return {};
    const std::size_t start = column == 0 ? 0 : ends_[at.first_cell + column - 1].offset;
    const CellEnd end = ends_[at.first_cell + column];
    return {{text_.data() + at.text_start + start, end.offset - start}, end.is_number != 0};
}

bool Table::passes(std::size_t row, std::size_t column, const ValueTest& test) const {
    const auto held = columns_.empty() ? std::nullopt : columns_[column].number(row);
    if (!held) return test.on_text(cell(row, column).text);
    return test.on_number != nullptr ? test.on_number(*held) : test.on_text(fmt::to_string(*held));
}

bool Table::any_value(std::size_t column, const ValueTest& test) const {
    std::array<std::string_view, 2> failed;  // lately; many columns have only two words
    for (std::size_t row = 0; row < rows(); ++row) {
        if (is_faulty(row)) continue;
        if (columns_.empty()) {
            const std::string_view text = cell(row, column).text;
            if (text == failed[0] || text == failed[1]) continue;
            failed = {text, failed[0]};
        }
        if (has_value(row, column) && passes(row, column, test)) return true;
    }
    return false;
}

bool Table::most_values(std::size_t column, const ValueTest& test) const {
    std::size_t passing = 0;
    std::size_t failing = 0;
    for (std::size_t row = 0; row < rows() && 2 * std::max(passing, failing) <= rows(); ++row) {
        if (has_value(row, column)) ++(passes(row, column, test) ? passing : failing);
    }
    return passing > failing;
}

bool Table::all_values(std::size_t column, const ValueTest& test) const {
    bool any = false;
    for (std::size_t row = 0; row < rows(); ++row) {
        if (!has_value(row, column)) continue;
        if (!passes(row, column, test)) return false;
        any = true;
    }
    return any;
}

Table Table::without(const std::function<bool(std::size_t, std::size_t)>& is_left_out) const {
    Table copy;
    copy.name = name;
    copy.headers = headers;
    copy.separator = separator;
    copy.is_delimited = is_delimited;
    copy.outer_keys = outer_keys;
    std::vector<TableCell> cells;
    for (std::size_t row = 0; row < rows(); ++row) {
        cells.assign(width(row), {});
        for (std::size_t column = 0; column < cells.size(); ++column) {
            if (!is_left_out(row, column)) cells[column] = cell(row, column);
        }
        copy.add_row(line(row), cells);
        if (is_faulty(row)) copy.set_fault(row, faults_.at(row));
    }
    return copy;
}

void Table::refuse(Code code, Message problem, std::string_view field) const {
    refuse_line(code, 0, std::move(problem), field);
}

void Table::refuse_line(Code code, std::size_t line, Message problem,
                        std::string_view field) const {
    throw input_error(code, {name, line, field}, std::move(problem));
}

void Table::refuse_faulty(std::size_t row) const {
    refuse_line(codes::malformed, line(row), faults_.at(row));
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
    table.columns_ = columns;
    table.rows_.reserve(rows);
    for (std::size_t row = 0; row < rows; ++row) {
        table.rows_.push_back({0, 0, row + 2, static_cast<std::uint32_t>(columns.size()), false});
    }
    return table;
}

}  // namespace optmc::io
