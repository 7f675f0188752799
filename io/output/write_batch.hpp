// A priced book as CSV and as JSON, a row at a time: the whole may be gigabytes.
#pragma once

#include <span>
#include <string>

#include "io/output/priced_book.hpp"
#include "io/text/text.hpp"

namespace optmc::io {

// "line 3: ... | line 3: ...".
std::string error_cell(std::span<const Diagnostic> errors);

// One row of the CSV.
Record record_of(const PricedBook& priced, std::size_t entry);

// A row for each row of the book, bad ones too, in the book's order.
void write_csv(const PricedBook& priced, const Sink& sink);

// `warnings` are about the book and the run; each position carries its own.
void write_json(const PricedBook& priced, std::span<const std::string> warnings, const Sink& sink);

}  // namespace optmc::io
