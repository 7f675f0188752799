// Runs a command line on every rank, and gives its exit code.
#pragma once

#include <span>
#include <string>

#include "apps/command.hpp"
#include "apps/early_inputs.hpp"
#include "apps/world.hpp"

namespace optmc::apps {

// Returns the help or the version if the words ask for it, and otherwise nothing. `words` are those
// after the program's name. Throws InputError if they name no command.
std::string answer_to(std::span<const Command> commands, std::span<const std::string> words);

// Collective. `words` are those after the command's name. An InputError from here names its field
// as the user gave it.
ExitCode run_command(const Command& command, std::span<const std::string> words,
                     const EarlyInputs& early, const World& world, Console& console);

}  // namespace optmc::apps
