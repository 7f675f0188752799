// Config files: INI files of `name = value` lines.
#pragma once

#include <span>
#include <string>

#include "io/fields/fields.hpp"
#include "io/fields/inputs.hpp"

namespace optmc::io {

// Returns the bytes of the file, or of standard input for "-". Throws InputError if they cannot be
// read or are over 1 MiB.
std::string read_config_file(const std::string& name);

// Skips blank lines, [headings], and comments that start with # or ;. Every other line must give a
// value to one of `fields` or to a built-in contract's term, once, or this throws InputError with
// the file's name and the line.
Inputs parse_config(std::string bytes, const std::string& name, std::span<const Field> fields);

}  // namespace optmc::io
