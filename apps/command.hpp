// What a command of the program is, and what it is given.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "apps/console.hpp"
#include "io/fields/fields.hpp"
#include "io/fields/inputs.hpp"
#include "optmc/ranks.hpp"

namespace optmc::apps {

enum class ExitCode { done = 0, failed = 1, bad_input = 2, partial = 3 };

struct Invocation {
    const io::Inputs& inputs;  // the flags, and behind them the config file
    Console& console;
    std::shared_ptr<Ranks> ranks;
    double mpi_startup_seconds = 0;

    // Collective. For a step that only rank 0 takes; if it throws, every rank does.
    void on_first_rank(const std::function<void()>& step) const {
        all_or_none(*ranks, [&] {
            if (ranks->rank() == 0) {
                step();
            }
        });
    }
};

struct Command {
    std::string_view name;
    std::string_view summary;      // for the list of commands
    std::string_view description;  // a paragraph for its own help
    std::string_view example;
    std::vector<io::Field> fields;       // the flags that it takes
    std::optional<io::Field> operand{};  // the one that a word with no flag gives
    bool stops_gracefully = false;       // it looks at stop_requested()

    // Runs on every rank, and may throw an Error only on all of them together: see all_or_none.
    ExitCode (*run)(const Invocation&) = nullptr;
};

Command price_command();
Command batch_command();
Command risk_command();
Command devices_command();
Command bench_command();
Command check_command();

}  // namespace optmc::apps
