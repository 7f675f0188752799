// What a line of CSV looks like, from its cells alone.
#pragma once

#include <cstddef>
#include <span>

#include "io/tables/table.hpp"

namespace optmc::io {

using Cells = std::span<const TableCell>;

bool is_filled(TableCell cell);
std::size_t filled_in(Cells cells);
bool has_number(Cells cells);

// Nothing but separators, or a rule drawn with dashes.
bool is_blank(Cells cells);

// A label such as "Total", and else only numbers.
bool looks_like_totals(Cells cells);

// What a row of units under the header may hold: %, USD, (years), or nothing.
bool is_unit(TableCell cell);

// A sentence in the first cell, and next to nothing beside it.
bool is_prose(Cells cells, std::size_t columns);

}  // namespace optmc::io
