// What signals do to the program.
#include "apps/signals.hpp"

#include <atomic>
#include <chrono>
#include <csignal>

namespace optmc::apps {
namespace {

using Clock = std::chrono::steady_clock;

// timeout(1) signals its child and then its whole process group: that is one request, not two.
constexpr std::chrono::milliseconds same_request{50};

// A handler can reach nothing but globals.
// NOLINTBEGIN(cppcoreguidelines-avoid-non-const-global-variables)
std::atomic<bool> stop{false};
std::atomic<Clock::time_point> first_interrupt{};
// NOLINTEND(cppcoreguidelines-avoid-non-const-global-variables)
static_assert(decltype(first_interrupt)::is_always_lock_free);

void handle(int signal, void (*handler)(int)) {
    struct sigaction action {};
    action.sa_handler = handler;
    action.sa_flags = SA_RESTART;
    sigemptyset(&action.sa_mask);
    sigaction(signal, &action, nullptr);
}

void on_stop(int /*signal*/) {
    stop = true;
}

void on_interrupt(int /*signal*/) {
    stop = true;
    const Clock::time_point now = Clock::now();
    Clock::time_point first{};
    if (!first_interrupt.compare_exchange_strong(first, now) && now - first > same_request) {
        handle(SIGINT, SIG_DFL);
        static_cast<void>(std::raise(SIGINT));
    }
}

}  // namespace

void survive_failed_writes() {
    handle(SIGPIPE, SIG_IGN);
    handle(SIGXFSZ, SIG_IGN);
}

void catch_stop_signals() {
    handle(SIGINT, on_interrupt);
    handle(SIGTERM, on_stop);
    handle(SIGUSR1, on_stop);
}

bool stop_requested() {
    return stop;
}

}  // namespace optmc::apps
