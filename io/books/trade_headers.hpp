// Finds the columns of a contract's terms, and of a trade's details.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "io/books/options.hpp"
#include "io/tables/table.hpp"

namespace optmc::io {

bool is_position_field(std::string_view name);

// The header is the term's name, or else differs only in case, punctuation or a unit in brackets.
// Throws InputError if two could be it.
std::optional<std::size_t> column_of_term(const Table& table, const Contract& contract,
                                          const std::string& name);

// A book may use a detail's name for something else, as "Start" for a time of day. A column in
// which no cell is of the field's kind is therefore not taken, unless --column names it.
std::optional<std::size_t> column_of_detail(const Table& table, Field field,
                                            const BookOptions& options);

}  // namespace optmc::io
