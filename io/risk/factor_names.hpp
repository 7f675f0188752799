// Matches the names in a factors file to one another, and to the book's underlyings.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/tables/read_table.hpp"

namespace optmc::io {

using Matches = std::vector<std::optional<std::size_t>>;

// Gives the index in `offered` of each wanted name. If there is no exact match, it takes the only
// name that differs just in case, punctuation, or a trailing "(USD)" or "Close". Empty names match
// nothing.
Matches match_names(std::span<const std::string> wanted, std::span<const std::string> offered);

// Gives the row of each of the book's underlyings, where `offered` has each row's name. Throws
// InputError if one is absent, and notes those that are spelt differently.
std::vector<std::size_t> find_underlyings(const Table& table,
                                          std::span<const std::string> underlyings,
                                          std::span<const std::string> offered,
                                          Diagnostics& diagnostics);

// Reads a table, recognising its header row by the names of `underlyings` and by `knows`.
Table read_under_names(Source source, std::span<const std::string> underlyings,
                       const KnowsHeader& knows, Diagnostics& diagnostics);

}  // namespace optmc::io
