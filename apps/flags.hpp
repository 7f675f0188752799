// Parses the words of a command line into named text values.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "apps/command.hpp"
#include "io/fields/inputs.hpp"

namespace optmc::apps {

// Throws InputError, with the nearest name if there is one.
const Command& find_command(std::span<const Command> commands, const std::string& name);

// `words` are those after the command's name. Throws InputError for a flag that is unknown,
// repeated or without its value, and for a word that belongs to no flag.
io::Inputs parse_flags(const Command& command, const std::vector<std::string>& words);

}  // namespace optmc::apps
