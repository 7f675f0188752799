// Reports which columns were read, and warns of the unread ones that would change a price.
#pragma once

#include <string>
#include <vector>

#include "io/infer/columns.hpp"

namespace optmc::io {

// False for 0 and "no", which books put in the cells that do not apply.
bool is_something(std::string_view cell);

// Returns the headers of the columns that have no role.
std::vector<std::string> report_columns(const Table& table, const Columns& columns,
                                        const ColumnContext& context, Diagnostics& diagnostics);

}  // namespace optmc::io
