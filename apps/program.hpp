// Runs a command line on every rank, and gives its exit code.
#pragma once

#include <span>
#include <string>

#include "apps/command.hpp"
#include "apps/launcher.hpp"

namespace optmc::apps {

// Collective. `words` are those after the program's name. An InputError from here names its field
// as the user gave it.
ExitCode run_program(std::span<const Command> commands, std::span<const std::string> words,
                     const World& world, Console& console);

}  // namespace optmc::apps
