// Reads a file into a Table. A fault throws InputError, which names the file and the line.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/tables/table.hpp"
#include "io/text/diagnostics.hpp"

namespace optmc::io {

inline constexpr std::size_t max_json_depth = 64;

struct Source {
    std::string name;
    std::string bytes;

    // For a workbook. With no `sheet`, one that is named like the `table`, such as "book" or
    // "curves", is taken, and else the only one that has known headers.
    std::optional<std::string> sheet{};
    std::string_view table{};
};

// Loads a file, or standard input for "-". It stops early on a stream that is past the limits.
Source load_source(const std::string& path);

// A workbook's sheets, hidden ones too. Any other file has none.
std::vector<std::string> sheet_names(const Source& source);

// Says whether a cell is a header that the caller knows. This tells the header row from titles.
using KnowsHeader = std::function<bool(std::string_view)>;

// Reads an Excel workbook, or CSV, JSON or JSON Lines in any encoding that to_utf8 accepts. The
// content decides the format.
Table read_table(Source source, const KnowsHeader& knows, Diagnostics& diagnostics);

// These take UTF-8 text, and fill a table that so far has only its name.
void read_csv(std::string_view text, const KnowsHeader& knows, Table& table,
              Diagnostics& diagnostics);
void read_json(std::string_view text, Table& table);

}  // namespace optmc::io
