// Finds a book's buys and sales under a header that is no alias of `side`.
#pragma once

#include <cstddef>

#include "io/infer/columns.hpp"

namespace optmc::io {

// Gives the role of side to the first column that plainly has it, if no column has it yet.
void find_side_column(const Table& table, Columns& columns, Diagnostics& diagnostics);

// Whether a sale could be lost if this column is not read.
bool may_hide_a_sale(const Table& table, std::size_t column);

}  // namespace optmc::io
