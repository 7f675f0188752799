// Judges the rows of a CSV file that have more or fewer cells than the header.
#pragma once

#include <cstddef>
#include <string>

#include "io/tables/read_table.hpp"

namespace optmc::io {

// Marks as faulty the rows whose cells may be under the wrong headers. `needs` says which headers
// are read. A short row may lack the others, and those too if the file's writer evidently leaves
// out the empty cells at the ends of rows. It draws a warning unless most rows are like it.
void check_widths(Table& table, const KnowsHeader& needs, Diagnostics& diagnostics);

// Gives "3 cells where the header has 4: ...".
std::string wrong_width(const Table& table, std::size_t row);

}  // namespace optmc::io
