// Checks the sizes of vols. What is plausible depends on the model of the position.
#pragma once

#include "io/books/sheet.hpp"
#include "io/market/market.hpp"

namespace optmc::io {

// Checks the vols in the book, the market file and the flag. Throws InputError for a lognormal vol
// that is too large to be a fraction.
void check_vols(const Sheet& book, const Market& market, const BookOptions& options,
                Diagnostics& diagnostics);

}  // namespace optmc::io
