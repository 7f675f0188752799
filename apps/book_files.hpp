// How `batch` and `risk` read a book, and tell the user what was found in it. For rank 0 alone.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "apps/console.hpp"
#include "io/books/book.hpp"
#include "io/fields/inputs.hpp"
#include "io/text/diagnostics.hpp"
#include "io/text/text.hpp"

namespace optmc::apps {

// The book, with its market file.
io::Book read_book_files(const io::Inputs& inputs, io::Diagnostics& diagnostics);

// Throws InputError if there are any, unless keep_going was given.
void refuse_bad_rows(const io::Book& book, const io::Inputs& inputs);

// Runs `read`, which fills `book`, and then tells its diagnostics and the book's bad rows, even if
// it throws: how the columns were read often explains the error. Returns the warnings.
std::vector<std::string> read_and_tell(Console& console, const io::Book& book,
                                       const std::function<void(io::Diagnostics&)>& read);

// For the foot of a table that is read apart from standard error.
void write_diagnostics(const io::Book& book, std::span<const std::string> warnings,
                       const io::Sink& sink);

}  // namespace optmc::apps
