// The text of --help and --version.
#include "apps/help.hpp"

#include <fmt/format.h>

#include <optional>

#include "apps/layout.hpp"
#include "apps/mpi_runtime.hpp"
#include "io/text/figures.hpp"
#include "optmc/machine.hpp"

namespace optmc::apps {
namespace {

std::string_view heading_of(io::Group group) {
    switch (group) {
        case io::Group::position: return "Position";
        case io::Group::trade: return "Contracts, dates and several assets (quote a list: 'A;B')";
        case io::Group::market: return "Market";
        case io::Group::units: return "Units and sheets";
        case io::Group::books: return "Books";
        case io::Group::risk: return "Risk";
        case io::Group::stress: return "Shocks (every combination of the three lists)";
        case io::Group::report: return "Report";
        case io::Group::simulation: return "Simulation (these change the numbers)";
        case io::Group::exercise:
            return "Formulas and early exercise (these change the numbers too)";
        case io::Group::hardware: return "Hardware (in double precision these change no bit)";
        case io::Group::long_runs: return "Long runs";
        case io::Group::bench: return "Timing";
        default: return "Input and output";
    }
}

std::string flag_help(const io::FieldInfo& field) {
    std::string text{field.help};
    if (field.domain.kind == io::Kind::choice) text += ": " + optmc::allowed(field.domain);
    if (!field.fallback.empty() && field.domain.kind != io::Kind::toggle &&
        field.domain.choices.size() != 1) {
        text += fmt::format(" (default: {})", field.fallback);
    }
    const std::string usage = fmt::format("{} {}", io::flag_of(field.field), field.domain.unit);
    return paragraph(text, fmt::format("  {:<27} ", usage));
}

}  // namespace

std::string program_help(std::span<const Command> commands) {
    std::string text =
        "Prices options and contracts by Monte Carlo, with exact loss quantiles.\n\n"
        "Usage: optmc COMMAND [FLAGS]\n\n";
    for (const Command& command : commands) {
        text += paragraph(command.summary, fmt::format("  {:<11}", command.name));
    }
    text += fmt::format("\nExample:\n  {}\n\n", commands.front().example);
    text += paragraph(
        "'optmc COMMAND --help' lists a command's flags, and 'optmc --version' says what was built "
        "in. To share a job among ranks, start it with mpirun or srun.");
    return text + "\nExit codes: 0 done, 1 the run failed, 2 bad input, 3 a partial result.\n";
}

std::string command_help(const Command& command) {
    std::string text =
        fmt::format("Usage: optmc {}{} [FLAGS]\n\n{}\nExample:\n  {}\n", command.name,
                    command.operand_usage, paragraph(command.description), command.example);
    std::optional<io::Group> group;
    for (const io::Field field : command.fields) {
        const bool is_narrowed = command.narrowed && command.narrowed->field == field;
        const io::FieldInfo& info = is_narrowed ? *command.narrowed : io::info(field);
        if (info.group != group) {
            group = info.group;
            text += fmt::format("\n{}:\n", heading_of(info.group));
        }
        text += flag_help(info);
    }
    return text;
}

std::string version_text() {
    const BuildInfo build = build_info();
    const auto or_absent = [](const std::string& version) {
        return version.empty() ? "not built in" : version;
    };
    return fmt::format("optmc {}\n", build.version) +
           columns({{"commit", build.commit},
                    {"compiler", build.compiler},
                    {"instruction sets", io::isa_list(build.isas)},
                    {"CUDA", or_absent(build.cuda)},
                    {"MPI", or_absent(mpi::version())}},
                   "<<");
}

}  // namespace optmc::apps
