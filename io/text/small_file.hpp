// Reads a short file that a person wrote, such as a config file or a contract.
#pragma once

#include <string>
#include <string_view>

namespace optmc::io {

// Returns the bytes of the file, or of standard input for "-". If they cannot be read or are over
// 1 MiB, it throws an InputError for `field` that ends "use <allowed>".
std::string read_small_file(const std::string& name, std::string_view field,
                            std::string_view allowed);

}  // namespace optmc::io
