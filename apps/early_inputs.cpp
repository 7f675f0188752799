// What must be read before MPI starts.
#include "apps/early_inputs.hpp"

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "io/fields/config.hpp"
#include "optmc/errors.hpp"

namespace optmc::apps {
namespace {

using io::Field;

// Finds one flag's value among words that may have other faults.
std::optional<std::string> value_among(std::span<const std::string> words, Field field) {
    const std::string flag = io::flag_of(field);
    for (std::size_t i = 0; i < words.size(); ++i) {
        if (words[i].starts_with(flag + '=')) return words[i].substr(flag.size() + 1);
        if (words[i] == flag && i + 1 < words.size() && !words[i + 1].starts_with("--")) {
            return words[i + 1];
        }
    }
    return std::nullopt;
}

// Returns the file's own `mpi`, if it can be read here.
std::optional<io::Input> read_config_early(const Command& command, const std::string& name,
                                           const Launch& launch, EarlyInputs& early) {
    // Standard input, or a named pipe, is for rank 0 alone.
    std::error_code absent;
    if (launch.is_echo() && !std::filesystem::is_regular_file(name, absent)) return std::nullopt;
    try {
        early.config = io::read_config_file(name);
        return io::parse_config(*early.config, name, command.fields).find(Field::mpi);
    } catch (const InputError&) {
        return std::nullopt;
    }
}

}  // namespace

EarlyInputs read_early_inputs(const Command& command, std::span<const std::string> words,
                              const Launch& launch) {
    EarlyInputs early;
    io::Inputs inputs;
    const auto config = value_among(words, Field::config);
    if (const auto flag = value_among(words, Field::mpi)) {
        inputs.add(Field::mpi, {*flag});
    } else if (config && std::ranges::count(command.fields, Field::config) > 0) {
        inputs.replace(Field::mpi, read_config_early(command, *config, launch, early));
    }
    const char* const usual = std::getenv("OPTMC_MPI");  // NOLINT(concurrency-mt-unsafe): never set
    const bool from_variable = !inputs.has(Field::mpi) && usual != nullptr && *usual != '\0';
    if (from_variable) inputs.add(Field::mpi, {usual});
    try {
        early.mpi = inputs.get_or_default<io::MpiUse>(Field::mpi);
    } catch (const InputError& error) {
        throw InputError("",
                         from_variable ? "OPTMC_MPI: " + error.problem() : inputs.explain(error));
    }
    return early;
}

}  // namespace optmc::apps
