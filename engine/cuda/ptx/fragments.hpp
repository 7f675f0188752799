// Cuts pieces out of the library's PTX (library.cu), which the build has embedded as text.
#pragma once

#include <string>
#include <string_view>

namespace optmc::cuda {

// A kernel's whole definition.
std::string_view kernel_named(const std::string& name);

// A function's body, as a block that can be pasted any number of times.
std::string fragment_named(const std::string& name);

// The library's directives, and those of its variables that this code uses.
std::string preamble_for(std::string_view code);

}  // namespace optmc::cuda
