// A request's book, from files or from memory.
#pragma once

#include <string>
#include <vector>

#include "bindings/request.hpp"
#include "io/books/book.hpp"

namespace optmc::bindings {

// Adds to `warnings`. An InputError has them below its own text, as they often explain it.
io::Book read_requested_book(const Request& request, std::vector<std::string>& warnings);

// Throws InputError with the bad rows, if there are any and `keep_going` is not set.
void refuse_bad_rows(const Request& request, const io::Book& book);

// "book has 2 bad rows, which were skipped", or nothing.
std::string skipped_rows(const io::Book& book);

}  // namespace optmc::bindings
