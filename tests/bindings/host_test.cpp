// The Engine in someone else's process: its threads, its signals, its forks and its memory.
#include <doctest/doctest.h>
#include <malloc.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cfenv>
#include <csignal>
#include <thread>

#include "tests/support/backend.hpp"

namespace optmc::test {
namespace {

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
constexpr bool sanitized = true;
#else
constexpr bool sanitized = false;
#endif

constexpr Position hosted_call{
    .spot = 100, .strike = 100, .maturity = 1, .rate = 0.05, .vol = 0.2, .quantity = -1};
const Settings on_three_threads{.paths = 100'000, .backend = Backend::cpu, .threads = 3};

// A price, a batch and a risk, each with a seed of its own.
std::vector<std::uint64_t> digests_of_mixed_work(Engine& shared, std::uint64_t seed) {
    Settings settings = on_three_threads;
    settings.seed = seed;
    Position put = hosted_call;
    put.type = OptionType::put;
    const std::vector<BookEntry> book{{.id = "call", .underlying = "A", .terms = hosted_call}};
    const Factors moves{.factors = {{.underlying = "A", .vol = 0.2}}};
    return {shared.price(hosted_call, settings).digest,
            shared.batch(std::array{hosted_call, put}, settings).positions[1].digest,
            shared.risk(book, {.moves = moves}, settings).digest};
}

using Disposition = std::pair<void (*)(int), bool>;  // the handler, and whether it is blocked

std::vector<Disposition> signal_dispositions() {
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
    std::vector<Disposition> all;
    for (int signal = 1; signal < NSIG; ++signal) {
        struct sigaction action {};
        sigaction(signal, nullptr, &action);
        all.emplace_back(action.sa_handler, sigismember(&blocked, signal) == 1);
    }
    return all;
}

}  // namespace

TEST_CASE("the host's rounding mode changes no result, then or later, and is left as it was") {
    const std::uint64_t expected = Engine().price(hosted_call, on_three_threads).digest;
    Engine hosted;
    std::fesetround(FE_UPWARD);
    const std::uint64_t rounded_up = hosted.price(hosted_call, on_three_threads).digest;
    const int mode = std::fegetround();
    std::fesetround(FE_TONEAREST);
    CHECK(mode == FE_UPWARD);
    CHECK(rounded_up == expected);
    CHECK(hosted.price(hosted_call, on_three_threads).digest == expected);
}

TEST_CASE("eight threads on one engine get the serial results") {
    std::array<std::vector<std::uint64_t>, 8> together;
    {
        Engine shared;
        std::vector<std::jthread> callers;
        for (std::size_t i = 0; i < together.size(); ++i) {
            callers.emplace_back([&, i] { together.at(i) = digests_of_mixed_work(shared, i); });
        }
    }
    for (std::size_t i = 0; i < together.size(); ++i) {
        Engine alone;
        CHECK(together.at(i) == digests_of_mixed_work(alone, i));
    }
    CHECK(together[0] != together[1]);
}

TEST_CASE("an engine leaves signal handlers and the signal mask alone") {
    const std::vector<Disposition> before = signal_dispositions();
    Engine guest;
    bool same_during_run = false;
    guest.price(hosted_call,
                {.paths = max_paths, .threads = 2, .on_progress = [&](const Progress&) {
                     same_during_run = signal_dispositions() == before;
                     return false;
                 }});
    CHECK(same_during_run);
    CHECK(signal_dispositions() == before);
}

// The sanitizers cannot follow threads into a child, and keep the heap's accounts themselves.
TEST_CASE("a forked child can use and destroy its parent's engine" * doctest::skip(sanitized)) {
    std::optional<Engine> used{std::in_place};
    std::optional<Engine> unused_in_child{std::in_place};
    const std::uint64_t digest = used->price(hosted_call, on_three_threads).digest;
    unused_in_child->price(hosted_call, on_three_threads);
    const pid_t child = fork();
    if (child == 0) {
        alarm(60);  // the failure would be a hang
        const bool same = used->price(hosted_call, on_three_threads).digest == digest;
        used.reset();
        unused_in_child.reset();
        _exit(same ? 0 : 1);
    }
    int status = -1;
    waitpid(child, &status, 0);
    CHECK(status == 0);
    CHECK(used->price(hosted_call, on_three_threads).digest == digest);
}

TEST_CASE("100,000 calls leak nothing" * doctest::skip(sanitized)) {
    Engine guest;
    const auto heap_after = [&](std::uint64_t calls) {
        for (std::uint64_t seed = 0; seed < calls; ++seed) {
            guest.price(hosted_call, {.paths = 100, .seed = seed, .backend = Backend::cpu});
        }
        const struct mallinfo2 heap = mallinfo2();
        return heap.uordblks + heap.hblkhd;
    };
    const std::size_t warm = heap_after(1'000);
    CHECK(heap_after(100'000) < warm + 50'000);  // half a byte a call
}

}  // namespace optmc::test
