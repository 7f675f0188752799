// A file's rows as cells of text under their headers.
#include "io/tables/table.hpp"

#include <fmt/format.h>

#include <utility>

#include "io/text/numbers.hpp"
#include "optmc/settings.hpp"

namespace optmc::io {

void Table::limit_rows(std::size_t rows, std::size_t line) const {
    if (rows > max_positions) {
        refuse_line(codes::over_limit, line,
                    fmt::format("over the limit of {} positions: split the file",
                                with_commas(max_positions)));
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
    const Row& at = rows_[row];
    if (column >= at.width) {
        return {};
    }
    const std::size_t start = column == 0 ? 0 : ends_[at.first_cell + column - 1].offset;
    const CellEnd end = ends_[at.first_cell + column];
    return {{text_.data() + at.text_start + start, end.offset - start}, end.is_number != 0};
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

}  // namespace optmc::io
