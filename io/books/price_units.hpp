// Warns if a book's prices do not seem to be in one unit.
#pragma once

#include "io/books/book.hpp"
#include "io/market/market.hpp"

namespace optmc::io {

// Warns of strikes and barriers that are so far from the spot that a factor of ten has slipped.
void check_scales(const Book& book, Diagnostics& diagnostics);

// Warns if the book, or the part of the market file that it uses, names several currencies.
void check_currencies(const Book& book, const Sheet& sheet, const Market& market,
                      Diagnostics& diagnostics);

}  // namespace optmc::io
