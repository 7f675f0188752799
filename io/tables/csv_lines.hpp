// Tests of what kind of line a CSV record is, from its cells alone.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "io/tables/table.hpp"

namespace optmc::io {

using Cells = std::span<const TableCell>;

std::vector<TableCell> cells_of(const Table& table, std::size_t row);

bool is_filled(TableCell cell);
std::size_t filled_in(Cells cells);
bool has_number(Cells cells);

// True for a line of only separators, or a rule drawn with dashes.
bool is_blank(Cells cells);

// True for a line with a label such as "Total", and otherwise only numbers.
bool looks_like_totals(Cells cells);

// For a table with a row for each underlying. The CSV reader keeps a full row of totals, since a
// company may be called Total. This drops the last row if it is one, unless its label is also a
// header or one of `names`.
void drop_final_totals(Table& table, std::span<const std::string> names, Diagnostics& diagnostics);

// True if the cell could be in a row of units under the header: %, USD, (years), or empty.
bool is_unit(TableCell cell);

// True if the first cell is a sentence, no cell is a number, and at most half of the columns are
// filled.
bool is_prose(Cells cells, std::size_t columns);

}  // namespace optmc::io
