// What a command of the program is, and what it is given.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "apps/console.hpp"
#include "commands/job.hpp"
#include "engine/run/exchange.hpp"
#include "io/fields/fields.hpp"
#include "io/fields/inputs.hpp"
#include "optmc/ranks.hpp"

namespace optmc::apps {

enum class ExitCode { done = 0, failed = 1, bad_input = 2, partial = 3 };

struct Invocation {
    const io::Inputs& inputs;  // the flags, filled in from the config file
    Console& console;
    std::shared_ptr<Ranks> ranks;
    double mpi_startup_seconds = 0;

    void on_first_rank(const std::function<void()>& step) const { on_rank_0(*ranks, step); }
};

struct Command {
    std::string_view name;
    std::string_view summary;      // for the list of commands
    std::string_view description;  // a paragraph for its own help
    std::string_view example;
    std::vector<io::Field> fields;            // the flags that it takes
    std::optional<io::FieldInfo> narrowed{};  // for help: a flag that takes other values here
    std::optional<io::Field> operand{};       // the field that a word with no flag sets
    std::string_view operand_usage = operand ? " BOOK" : "";
    bool stops_gracefully = false;  // true if it checks stop_requested()
    bool joins_ranks = true;        // false if it never starts MPI

    // Runs on every rank, and may throw an Error only on all of them together: see all_or_none.
    ExitCode (*run)(const Invocation&) = nullptr;
};

Command price_command();
Command batch_command();
Command risk_command();
Command stress_command();
Command implied_command();
Command calibrate_command();
Command contracts_command();
Command devices_command();
Command bench_command();
Command check_command();

}  // namespace optmc::apps
