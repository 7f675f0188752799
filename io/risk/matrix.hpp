// A matrix of correlations with names on its rows and columns, alone or in a file of factors.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/risk/factor_names.hpp"
#include "io/tables/grid.hpp"

namespace optmc::io {

bool is_name_header(std::string_view header);
bool is_vol_header(std::string_view header);
bool is_drift_header(std::string_view header);

// All of these throw InputError at the first fault. `columns` has, for each row, the column that is
// named after its underlying.

std::size_t find_name_column(const Table& table);
std::vector<std::string> read_row_names(const Table& table, std::size_t column);

// `headers` are the table's, with those that have another use made empty. Any that is not in
// `columns` either draws the warning "ignored, as <why>".
void report_other_columns(const Table& table, std::vector<std::string> headers,
                          const Matches& columns, std::span<const std::string> names,
                          std::string_view why, Diagnostics& diagnostics);

// A row must have `needed` cells, unless it ends at the diagonal.
void refuse_faulty_matrix_rows(const Table& table, const Matches& columns, std::size_t needed);

// Returns the whole matrix, row by row. Half of it is enough.
std::vector<double> read_matrix(const Table& table, const Grid& grid, const Matches& columns,
                                std::span<const std::string> names);

}  // namespace optmc::io
