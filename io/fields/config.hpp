// Config files: INI files of `name = value` lines.
#pragma once

#include <span>
#include <string>

#include "io/fields/fields.hpp"
#include "io/fields/inputs.hpp"

namespace optmc::io {

// The bytes of the file, or of standard input for "-". Throws InputError if they cannot be read or
// are over 1 MiB.
std::string read_config_file(const std::string& name);

// Blank lines, [headings] and comments from # or ; are passed over. Throws InputError, naming
// `name` and the line, for anything else that is not one of `fields`, given once, with a value.
Inputs parse_config(std::string bytes, const std::string& name, std::span<const Field> fields);

}  // namespace optmc::io
