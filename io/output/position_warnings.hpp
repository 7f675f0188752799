// The engine's warnings about a book's positions, once for each kind.
#pragma once

#include <span>
#include <vector>

#include "io/books/book.hpp"
#include "optmc/result.hpp"

namespace optmc::io {

// One warning for each code and field, with the count of the positions that have it and the first
// of their lines and ids. `valuations` are those of book.options.
std::vector<Diagnostic> warnings_by_kind(const Book& book, std::span<const Valuation> valuations);

}  // namespace optmc::io
