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
#include "apps/launcher.hpp"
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

ExitCode run_joined(std::span<const Command> commands, std::span<const std::string> words,
                    const World& world) {
    const int rank = world.ranks()->rank();
    Console console{rank == 0};
    try {
        return run_program(commands, words, world, console);
    } catch (const Error& error) {  // every rank has thrown it
        return report(error, console);
    } catch (const std::exception& error) {  // only this rank may have thrown it
        console.clear_status();
        Console{true}.error(fmt::format("rank {}: {}", rank, error.what()));
        world.abort_others(static_cast<int>(ExitCode::failed));
        return ExitCode::failed;
    }
}

ExitCode run(std::span<const std::string> words) {
    const std::vector commands{price_command(),   batch_command(), risk_command(),
                               devices_command(), bench_command(), check_command()};
    // Catch signals before MPI starts, which takes long enough for a scheduler's signal to arrive.
    for (const Command& command : commands) {
        if (command.stops_gracefully && !words.empty() && words.front() == command.name) {
            catch_stop_signals();
        }
    }
    const Launch launch = find_launch();
    try {
        const World world{launch};
        return run_joined(commands, words, world);
    } catch (const std::exception& error) {
        Console console{launch.task == 0};
        if (launch.task != 0) {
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
