// From a file's bytes to a Table. What fails here throws InputError, naming the file and the line.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

#include "io/tables/table.hpp"
#include "io/text/diagnostics.hpp"

namespace optmc::io {

inline constexpr std::size_t max_json_depth = 64;

struct Source {
    std::string name;
    std::string bytes;
};

// A file, or standard input for "-". Gives up early on a stream that is past the limits of CSV.
Source load_source(const std::string& path);

// Whether a cell is a header that the caller knows, which is how a header row is told from titles.
using KnowsHeader = std::function<bool(std::string_view)>;

// CSV, JSON or JSON Lines, told apart by content, in any encoding that to_utf8 reads.
Table read_table(Source source, const KnowsHeader& knows, Diagnostics& diagnostics);

// These fill a table that has only its name, from UTF-8.
void read_csv(std::string_view text, const KnowsHeader& knows, Table& table,
              Diagnostics& diagnostics);
void read_json(std::string_view text, Table& table);

}  // namespace optmc::io
