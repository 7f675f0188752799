// The optmc program: joins the ranks, runs one command, and turns its errors into exit codes.
#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <chrono>
#include <exception>
#include <string>
#include <thread>
#include <vector>

#include "apps/command.hpp"
#include "apps/flags.hpp"
#include "apps/output.hpp"
#include "apps/program.hpp"
#include "apps/signals.hpp"
#include "optmc/errors.hpp"

namespace optmc::apps {
namespace {

// If standard output or error is closed, the next file opened would take its number and receive
// its text. This fills such gaps with a descriptor on which writes fail.
void reserve_standard_descriptors() {
    for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
        if (::fcntl(descriptor, F_GETFD) < 0) ::open("/dev/null", O_RDONLY);
    }
}

ExitCode report(const std::exception& error, Console& console) {
    console.error(error.what());
    return dynamic_cast<const InputError*>(&error) != nullptr ? ExitCode::bad_input
                                                              : ExitCode::failed;
}

ExitCode run_joined(const Command& command, std::span<const std::string> words,
                    const EarlyInputs& early, const World& world) {
    const Ranks& ranks = *world.ranks();
    Console console{ranks.rank() == 0};
    try {
        return run_command(command, words, early, world, console);
    } catch (const Error& error) {  // every rank has thrown it
        return report(error, console);
    } catch (const std::exception& error) {  // only this rank may have thrown it
        console.clear_status();
        Console{true}.error(ranks.size() == 1
                                ? error.what()
                                : fmt::format("rank {}: {}", ranks.rank(), error.what()));
        world.abort_others(static_cast<int>(ExitCode::failed));
        return ExitCode::failed;
    }
}

// Help, the version and the list of devices need no other rank, so they never wait for one.
ExitCode run_launched(std::span<const std::string> words, const Launch& launch) {
    const std::vector commands{price_command(),     batch_command(),   risk_command(),
                               stress_command(),    implied_command(), calibrate_command(),
                               contracts_command(), devices_command(), bench_command(),
                               check_command()};
    if (const std::string answer = answer_to(commands, words); !answer.empty()) {
        if (!launch.is_echo()) Output{}.write(answer);
        return ExitCode::done;
    }
    const Command& command = find_command(commands, words[0]);
    const EarlyInputs early = read_early_inputs(command, words.subspan(1), launch);
    // Catch signals before MPI starts, which takes long enough for a scheduler's signal to arrive.
    if (command.stops_gracefully) catch_stop_signals();
    const bool off = early.mpi == io::MpiUse::off;
    if (!off && !command.joins_ranks && launch.is_echo()) return ExitCode::done;
    const World world{off || !command.joins_ranks ? Launch{} : launch};
    return run_joined(command, words.subspan(1), early, world);
}

ExitCode run(std::span<const std::string> words) {
    const Launch launch = find_launch();
    try {
        return run_launched(words, launch);
    } catch (const std::exception& error) {
        Console console{!launch.is_echo()};
        if (launch.is_echo()) {
            // Our exit makes the launcher kill task 0, which is the one to say why.
            std::this_thread::sleep_for(std::chrono::seconds{1});
        }
        return report(error, console);
    }
}

}  // namespace
}  // namespace optmc::apps

int main(int argc, char** argv) {
    optmc::apps::reserve_standard_descriptors();
    optmc::apps::survive_failed_writes();
    const std::vector<std::string> words(argv + (argc > 0 ? 1 : 0), argv + argc);
    return static_cast<int>(optmc::apps::run(words));
}
