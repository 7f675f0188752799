// Writing to file descriptors, where no buffer can hide a failure.
#pragma once

#include <string_view>
#include <system_error>

namespace optmc::apps {

// errno, as an error code.
std::error_code last_error();

std::error_code write_all(int descriptor, std::string_view text);

// If standard output or error is closed, the next file opened would take its number and receive
// its text. This fills such gaps with a descriptor on which writes fail.
void reserve_standard_descriptors();

}  // namespace optmc::apps
