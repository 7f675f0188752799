// Refuses the files that are mistaken for factors or for a history, and says what they look like.
#pragma once

#include <span>
#include <string>

#include "io/series/dated_values.hpp"
#include "io/tables/table.hpp"

namespace optmc::io {

// Each throws InputError if the file is of its kind, and otherwise does nothing.

// Prices or returns by date, given as factors.
void refuse_dated_rows(const Table& table);

// Correlations or covariances with no column of vols. `names` has each row's name.
void refuse_bare_matrix(const Table& table, std::span<const std::string> names);

// Returns, given as a history.
void refuse_returns(const DatedValues& values);

}  // namespace optmc::io
