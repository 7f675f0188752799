// Whether a vol's size is in doubt depends on the model of the position that takes it.
#pragma once

#include "io/books/sheet.hpp"
#include "io/market/market.hpp"

namespace optmc::io {

// Checks the vols of the book, the market file and the flag, each under its positions' model.
// Throws InputError for a lognormal one that is too large to be a fraction.
void check_vols(const Sheet& book, const Market& market, const BookOptions& options,
                Diagnostics& diagnostics);

}  // namespace optmc::io
