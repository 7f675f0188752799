// Runs a command line on every rank, and gives its exit code.
#include "apps/program.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "apps/flags.hpp"
#include "apps/help.hpp"
#include "apps/output.hpp"
#include "io/fields/config.hpp"
#include "optmc/errors.hpp"

namespace optmc::apps {
namespace {

using io::Field;

bool is_help(const std::string& word) {
    return word == "--help" || word == "-h";
}

// Returns the help or the version if the words ask for it, and otherwise nothing.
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
void add_config(const Command& command, const Invocation& invocation, io::Inputs& inputs) {
    std::string name;
    std::string bytes;
    invocation.on_first_rank([&] {
        name = io::read_file_name(inputs, Field::config).value_or("");
        bytes = name.empty() ? "" : io::read_config_file(name);
    });
    invocation.ranks->broadcast(name);
    invocation.ranks->broadcast(bytes);
    inputs.fill_from(io::parse_config(bytes, name, command.fields));
}

Verbosity verbosity_of(const io::Inputs& inputs) {
    const bool quiet = inputs.get_or_default<bool>(Field::quiet);
    const bool verbose = inputs.get_or_default<bool>(Field::verbose);
    if (quiet && verbose) io::refuse(Field::verbose, "cannot be given with quiet: use one of them");
    if (quiet) return Verbosity::quiet;
    return verbose ? Verbosity::verbose : Verbosity::normal;
}

}  // namespace

ExitCode run_program(std::span<const Command> commands, std::span<const std::string> words,
                     const World& world, Console& console) {
    Ranks& ranks = *world.ranks();
    io::Inputs inputs;
    const Invocation invocation{inputs, console, world.ranks(), world.startup_seconds()};
    try {
        std::string answer;
        all_or_none(ranks, [&] { answer = answer_to(commands, words); });
        require_same(ranks, answer.empty() ? words[0] : "help");
        if (!answer.empty()) {
            invocation.on_first_rank([&] { Output{}.write(answer); });
            return ExitCode::done;
        }
        const Command& command = find_command(commands, words[0]);
        all_or_none(ranks, [&] {
            inputs = parse_flags(command, {words.begin() + 1, words.end()});
        });
        add_config(command, invocation, inputs);
        all_or_none(ranks, [&] { console.set_verbosity(verbosity_of(inputs)); });
        require_same(ranks, job_of(command, inputs));
        return command.run(invocation);
    } catch (const InputError& error) {
        throw InputError("", inputs.explain(error));
    }
}

}  // namespace optmc::apps
