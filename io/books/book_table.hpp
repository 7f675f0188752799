// A book's table, before its rows are read.
#pragma once

#include <optional>

#include "io/books/options.hpp"
#include "io/tables/read_table.hpp"

namespace optmc::io {

// Finds a book's table in its file.
Table book_table(Source source, const BookOptions& options, Diagnostics& diagnostics);

// The first valuation date that the book's own rows give, if any does.
std::optional<Date> first_valuation_date(const Table& table, const BookOptions& options);

}  // namespace optmc::io
