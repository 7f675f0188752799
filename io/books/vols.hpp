// Whether a vol's size is in doubt depends on the model of the position that takes it.
#pragma once

#include "io/books/market.hpp"
#include "io/books/sheet.hpp"

namespace optmc::io {

// Checks the vols of the book, the market file and the flag, each under its positions' model.
// Throws InputError for a lognormal one that is too large to be a fraction.
void check_vols(const Sheet& book, const Market& market, const BookOptions& options,
                Remarks& remarks);

}  // namespace optmc::io
