// Reads a book. Each term comes from the position's row, else the market, else the flag.
#pragma once

#include "io/books/book.hpp"
#include "io/books/book_table.hpp"
#include "io/market/market.hpp"
#include "io/tables/read_table.hpp"

namespace optmc::io {

// Every row becomes an entry: a position, or a bad row with its errors. Throws InputError for a
// fault in the file or in a whole column, and `diagnostics` then holds what was found before it.
Book read_book(const Table& table, const Market& market, const BookOptions& options,
               Diagnostics& diagnostics);
Book read_book(Source source, const Market& market, const BookOptions& options,
               Diagnostics& diagnostics);

}  // namespace optmc::io
