// From a table to positions. A term comes from the row, else the market file, else the flag.
#pragma once

#include "io/books/book.hpp"
#include "io/books/market.hpp"
#include "io/books/options.hpp"
#include "io/books/read_table.hpp"

namespace optmc::io {

// Every row becomes an entry: a position, or a bad row with its errors. Throws InputError for what
// is wrong with the file or with a whole column; `remarks` then holds what was found until then.
Book read_book(const Table& table, const Market& market, const BookOptions& options,
               Remarks& remarks);
Book read_book(Source source, const Market& market, const BookOptions& options, Remarks& remarks);

}  // namespace optmc::io
