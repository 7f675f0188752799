// Text files as editors and spreadsheets save them.
#pragma once

#include <string>

namespace optmc::io {

// From UTF-8 or UTF-16, with or without a byte-order mark, which is dropped. Bytes that are
// neither are read as Windows-1252.
std::string to_utf8(std::string bytes);

}  // namespace optmc::io
