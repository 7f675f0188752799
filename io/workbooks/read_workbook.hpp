// Reads one sheet of an Excel workbook into a Table.
#pragma once

#include "io/tables/read_table.hpp"

namespace optmc::io {

// Fills a table that so far has only its name, to which it adds the sheet's if there are several,
// as in "desk.xlsx[curves]". With no test of headers, every line that is not blank is a row.
void read_workbook(const Source& source, const KnowsHeader& knows, Table& table,
                   Diagnostics& diagnostics);

}  // namespace optmc::io
