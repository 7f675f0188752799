// What must be read before MPI starts: whether to start it.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "apps/command.hpp"
#include "apps/launcher.hpp"

namespace optmc::apps {

struct EarlyInputs {
    io::MpiUse mpi = io::MpiUse::automatic;
    std::optional<std::string> config{};  // the file's bytes, as a pipe gives them only once
};

// Takes `mpi` from the flag, else the config file, else OPTMC_MPI, and throws InputError for a bad
// value. Any other fault is left for the ranks to report together.
EarlyInputs read_early_inputs(const Command& command, std::span<const std::string> words,
                              const Launch& launch);

}  // namespace optmc::apps
