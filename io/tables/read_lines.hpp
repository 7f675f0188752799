// Reads a file without looking for its header, for a caller that finds the header itself.
#pragma once

#include <string_view>

#include "io/tables/read_table.hpp"

namespace optmc::io {

// From CSV, every line that is not blank is a row, and the table has no headers. JSON is read as by
// read_table, with its keys as the headers.
Table read_lines(Source source, Diagnostics& diagnostics);

// What read_csv does when it is given no test of headers.
void read_csv_lines(std::string_view text, Table& table);

}  // namespace optmc::io
