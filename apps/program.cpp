// Runs a command line on every rank, and gives its exit code.
#include "apps/program.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <vector>

#include "apps/flags.hpp"
#include "apps/help.hpp"
#include "commands/request.hpp"
#include "engine/run/out_of_memory.hpp"
#include "io/fields/config.hpp"
#include "io/text/text.hpp"
#include "optmc/errors.hpp"

namespace optmc::apps {
namespace {

using io::Field;

bool is_help(const std::string& word) {
    return word == "--help" || word == "-h";
}

// Collective. Ranks that were given different jobs would wait for each other, or mix their paths.
void require_same(Ranks& ranks, const std::string& text) {
    std::string first = text;
    ranks.broadcast(first);
    all_or_none(ranks, [&] {
        if (text != first) {
            throw InputError("", fmt::format("rank {} was given another job than rank 0: only "
                                             "hardware and output flags may differ between ranks",
                                             ranks.rank()));
        }
    });
}

std::string job_of(const Command& command, const io::Inputs& inputs) {
    std::string job{command.name};
    for (const Field field : command.fields) {
        const io::Group group = io::info(field).group;
        const std::string text = inputs.text(field).value_or("");
        if (group == io::Group::hardware && field != Field::gpus) {
            job += fmt::format("\n{}", std::ranges::count(text, ','));  // the length of a sweep
        } else if (group != io::Group::hardware && group != io::Group::program) {
            job += fmt::format("\n{}", text);
        }
    }
    return job;
}

// Collective. Rank 0 reads the file for all: only it has standard input, and other nodes may not
// have the file.
void add_config(const Command& command, const EarlyInputs& early, const Invocation& invocation,
                io::Inputs& inputs) {
    std::string name;
    std::string bytes;
    invocation.on_first_rank([&] {
        name = io::read_file_name(inputs, Field::config).value_or("");
        if (!name.empty()) bytes = early.config ? *early.config : io::read_config_file(name);
    });
    invocation.ranks->broadcast(name);
    invocation.ranks->broadcast(bytes);
    inputs.fill_from(io::parse_config(bytes, name, command.fields));
}

void refuse_late_mpi_off(const io::Inputs& inputs, const Ranks& ranks) {
    if (inputs.get<io::MpiUse>(Field::mpi) == io::MpiUse::off && ranks.size() > 1) {
        io::refuse(Field::mpi,
                   "the ranks had joined before this was read: use --mpi off, or OPTMC_MPI");
    }
}

// For a shortage of memory that nothing nearer to it has explained.
std::string largest_inputs(const Command& command, const io::Inputs& inputs) {
    std::vector<std::string> tables;
    for (const Field field : command.fields) {
        const auto name = inputs.text(field);
        if (!name || !commands::is_table(field)) continue;
        tables.push_back(fmt::format("the {} {}", io::info(field).name, io::in_quotes(*name)));
    }
    if (tables.empty()) return fmt::format("the result of optmc {}", command.name);
    return fmt::format("the rows of {}: split the job", fmt::join(tables, " and "));
}

Verbosity verbosity_of(const io::Inputs& inputs) {
    const bool quiet = inputs.get_or_default<bool>(Field::quiet);
    const bool verbose = inputs.get_or_default<bool>(Field::verbose);
    if (quiet && verbose) io::refuse(Field::verbose, "cannot be given with quiet: use one of them");
    if (quiet) return Verbosity::quiet;
    return verbose ? Verbosity::verbose : Verbosity::normal;
}

}  // namespace

std::string answer_to(std::span<const Command> commands, std::span<const std::string> words) {
    if (words.empty()) throw InputError("", "no command given: see 'optmc --help'");
    if (is_help(words[0]) || words[0] == "help") {
        return words.size() == 1 || is_help(words[1])
                   ? program_help(commands)
                   : command_help(find_command(commands, words[1]));
    }
    if (std::ranges::count(words, "--version") > 0) return version_text();
    const Command& command = find_command(commands, words[0]);
    return std::ranges::any_of(words, is_help) ? command_help(command) : "";
}

ExitCode run_command(const Command& command, std::span<const std::string> words,
                     const EarlyInputs& early, const World& world, Console& console) {
    Ranks& ranks = *world.ranks();
    io::Inputs inputs;
    const Invocation invocation{inputs, console, world.ranks(), world.startup_seconds()};
    try {
        require_same(ranks, std::string{command.name});
        all_or_none(ranks, [&] { inputs = parse_flags(command, {words.begin(), words.end()}); });
        add_config(command, early, invocation, inputs);
        all_or_none(ranks, [&] {
            refuse_late_mpi_off(inputs, ranks);
            console.set_verbosity(verbosity_of(inputs));
            world.set_host_timeout(inputs.get_or_default<double>(Field::host_timeout));
        });
        require_same(ranks, job_of(command, inputs));
        return needing_memory([&] { return command.run(invocation); },
                              [&] { return largest_inputs(command, inputs); });
    } catch (const InputError& error) {
        throw InputError("", inputs.explain(error));
    }
}

}  // namespace optmc::apps
