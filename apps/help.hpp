// The text of --help and --version.
#pragma once

#include <span>
#include <string>

#include "apps/command.hpp"

namespace optmc::apps {

std::string program_help(std::span<const Command> commands);
std::string command_help(const Command& command);
std::string version_text();

}  // namespace optmc::apps
