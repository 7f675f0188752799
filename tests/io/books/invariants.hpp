// Rules that must hold for any input. The mutation test and the libFuzzer target check them.
#pragma once

#include <string_view>

namespace optmc::io::test {

// Each throws std::logic_error, naming the broken rule.
void check_cell(std::string_view text);

// Returns whether the bytes were read as a book, and not refused.
bool check_file(std::string_view bytes);

}  // namespace optmc::io::test
