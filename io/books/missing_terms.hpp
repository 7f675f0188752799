// Explains why a row lacks a term, where the likely reason is known.
#pragma once

#include <string_view>

#include "io/books/sheet.hpp"
#include "io/market/market.hpp"

namespace optmc::io {

// The error for a required term that has no column and no flag. Every row would have the same
// error, so it refuses the whole book.
class NoSource : public InputError {
public:
    explicit NoSource(const InputError& error) : InputError(error) {}
};

// Throws an InputError that gives the reason, or NoSource. It returns if it knows of none.
void explain_missing(const InputError& error, const Sheet& sheet, const Market& market,
                     std::string_view symbol, std::string_view underlying);

}  // namespace optmc::io
