// Decodes the bytes of a text file, as editors and spreadsheets save it.
#pragma once

#include <string>

namespace optmc::io {

// Reads UTF-8 or UTF-16, with or without a byte-order mark, which is dropped. Any other bytes are
// read as Windows-1252. Throws RunError if the C library lacks the converter that is needed.
std::string to_utf8(std::string bytes);

}  // namespace optmc::io
