// What a call from C and a call from Python have in common.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "bindings/elements.hpp"
#include "bindings/session.hpp"
#include "commands/job.hpp"

namespace optmc::bindings {

struct Command {
    std::string_view name;
    std::vector<io::Field> (*fields)();
    std::unique_ptr<commands::Job> (*new_job)();
};

std::span<const Command> all_commands();

// Both need the exact name, and throw InputError otherwise.
const Command& command_named(std::string_view name);
io::Field field_named(std::string_view name);

// Replaces one of the contract's terms or, with no value, removes it. Throws InputError.
void set_term(commands::Request& request, std::string_view name,
              const std::optional<std::string>& value);

// Replaces a field, or a built-in contract's term.
void set_named(commands::Request& request, std::string_view name, std::optional<std::string> text);

// Throws InputError for a field that is not `taken` by the call of this name.
void refuse_other_fields(std::string_view call, std::span<const io::Field> taken,
                         const io::Inputs& inputs);

// Collective. Every rank reads its own request, and all throw InputError if any is bad or differs.
// A library has no standard error, so the error's text also lists the bad rows and the warnings.
std::unique_ptr<commands::Job> read_job(const Command& command, const commands::Request& request,
                                        Ranks& ranks);

// The same for `price`, with some of its fields given as arrays.
std::unique_ptr<commands::Job> read_array_job(const commands::Request& request, Arrays arrays,
                                              Ranks& ranks);

// Collective. Waits for the session's engine, runs the job, and writes its files.
void run_job(commands::Job& job, Session& session, const commands::OnProgress& on_progress);

// Gives `target` the value at `path` in the job's result, and returns whether there is one.
bool find_in_result(const commands::Job& job, std::string_view path, io::TreeWriter& target);

}  // namespace optmc::bindings
