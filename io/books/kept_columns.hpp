// Keeps the columns of a book that `by` and `keep_columns` name.
#pragma once

#include "io/books/book.hpp"
#include "io/books/options.hpp"

namespace optmc::io {

// Throws InputError for a name that is neither a header nor one that keep_columns can fill in.
void check_kept_columns(const Table& table, const BookOptions& options);

// The underlying, currency, type and payoff need no column. Where a row has no cell for one, `by`
// takes what the row was given by the market or a flag.
KeptColumns keep_columns(const Table& table, const Book& book, const BookOptions& options);

}  // namespace optmc::io
