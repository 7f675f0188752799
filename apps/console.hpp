// Everything that the program says on standard error.
#pragma once

#include <atomic>
#include <string_view>

namespace optmc::apps {

enum class Verbosity { quiet, normal, verbose };

// Each message is one line, with its control characters spelt out.
class Console {
public:
    // Only one rank of a job prints, and `speaks` is true for it.
    explicit Console(bool speaks) : speaks_(speaks) {}

    void set_verbosity(Verbosity verbosity) { verbosity_ = verbosity; }
    [[nodiscard]] Verbosity verbosity() const { return verbosity_; }

    void error(std::string_view message);    // always
    void warning(std::string_view message);  // unless quiet
    void note(std::string_view message);     // unless quiet
    void detail(std::string_view message);   // if verbose

    // Whether standard error is a terminal that can redraw a line.
    [[nodiscard]] static bool is_live();

    // On such a terminal, unless quiet, shows a line that the next status or message replaces.
    void status(std::string_view line);
    void clear_status() { status({}); }

private:
    void say(Verbosity least, std::string_view label, std::string_view message);

    bool speaks_;
    Verbosity verbosity_ = Verbosity::normal;
    std::atomic<bool> status_shown_ = false;  // a StartWatch prints from a thread of its own
};

}  // namespace optmc::apps
