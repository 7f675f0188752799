// Everything that the program says on standard error.
#include "apps/console.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cstddef>
#include <cstdlib>

#include "apps/layout.hpp"
#include "commands/output_file.hpp"

namespace optmc::apps {
namespace {

std::size_t terminal_width() {
    winsize size{};
    const bool known = ::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0;
    return known ? size.ws_col : screen_width;
}

}  // namespace

void Console::error(std::string_view message) {
    say(Verbosity::quiet, "error: ", message);
}

void Console::warning(std::string_view message) {
    say(Verbosity::normal, "warning: ", message);
}

void Console::note(std::string_view message) {
    say(Verbosity::normal, "", message);
}

void Console::detail(std::string_view message) {
    say(Verbosity::verbose, "", message);
}

bool Console::is_live() {
    const char* const terminal = std::getenv("TERM");  // NOLINT(concurrency-mt-unsafe): never set
    return ::isatty(STDERR_FILENO) == 1 &&
           (terminal == nullptr || std::string_view{terminal} != "dumb");
}

void Console::status(std::string_view line) {
    if (line.empty() ? !status_shown_.load()
                     : !speaks_ || verbosity_ == Verbosity::quiet || !is_live()) {
        return;
    }
    // A line that wrapped could not be redrawn.
    commands::write_all(STDERR_FILENO,
                        fmt::format("\r{}\x1b[K", line.substr(0, terminal_width() - 1)));
    status_shown_ = !line.empty();
}

void Console::say(Verbosity least, std::string_view label, std::string_view message) {
    if (speaks_ && verbosity_ >= least) {
        clear_status();
        commands::write_all(STDERR_FILENO,
                            fmt::format("optmc: {}{}\n", label, printable_message(message)));
    }
}

}  // namespace optmc::apps
