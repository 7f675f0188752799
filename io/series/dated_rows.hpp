// Finds the rows of a table that have dates, and the lines of labels above them.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "io/series/labels.hpp"
#include "io/tables/table.hpp"

namespace optmc::io {

// The number of rows that decide what kind of values a column holds.
inline constexpr std::size_t sampled_rows = 250;

struct DatedRows {
    std::vector<std::vector<std::string>> heads{};  // titles and header rows, from the top
    std::vector<std::size_t> rows{};                // the table's rows of values
    std::size_t date_column = 0;                    // the first, if there are several
};

// `table` comes from read_lines or from memory. If its dates run across, it is transposed. Its rows
// that hold no values, such as totals and footers, are reported and marked as faulty.
DatedRows find_dated_rows(Table& table, const LabelReader& reader, Diagnostics& diagnostics);

// Gives a cell's text, without making a table in memory keep the digits of a number.
std::string text_at(const Table& table, std::size_t row, std::size_t column);

bool has_number_at(const Table& table, std::size_t row, std::size_t column);

// True for a date that cannot be taken for a number.
bool has_spelt_date_at(const Table& table, std::size_t row, std::size_t column);

// True for an empty cell, ".", "NaN", "null", "#N/A" and the like.
bool has_gap_at(const Table& table, std::size_t row, std::size_t column);

}  // namespace optmc::io
