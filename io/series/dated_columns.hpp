// What each column of a dated table holds, and what the lines above it call it.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "io/series/dated_rows.hpp"
#include "io/series/labels.hpp"

namespace optmc::io {

struct DatedColumn {
    enum class Kind { empty, dates, numbers, words };

    Kind kind = Kind::empty;           // by most of its first values
    std::size_t dated_by = 0;          // the column that has its dates
    Labels labels{};                   // from the header rows
    std::vector<std::string> hints{};  // names in the titles above it, which may mean anything
};

// Also sets the table's headers, each to its column's labels from all the header rows.
std::vector<DatedColumn> read_dated_columns(Table& table, const DatedRows& found,
                                            const LabelReader& reader);

}  // namespace optmc::io
