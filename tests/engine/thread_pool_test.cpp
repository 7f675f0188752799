// The pool's threads do each item once, whenever they come to a job.
#include "engine/cpu/thread_pool.hpp"

#include <random>

#include "tests/support/backend.hpp"

namespace optmc::test {
namespace {

TEST_CASE("each item of many short jobs is done once, on no more threads than were asked for") {
    cpu::ThreadPool pool;
    std::mt19937 random(1);
    for (int job = 0; job < 400; ++job) {
        if (job % 100 == 99)
            std::this_thread::sleep_for(std::chrono::milliseconds{5});  // they sleep
        const cpu::Threads threads{&pool, static_cast<unsigned>(1 + random() % 5)};
        std::vector<int> times(random() % 1000);
        std::atomic<unsigned> workers = 0;
        threads.share_among(
            times.size(), [&] { return ++workers; },
            [&](unsigned /*worker*/, std::size_t i) { ++times[i]; });
        CHECK(std::ranges::count(times, 1) == std::ssize(times));
        CHECK(workers <= threads.count);
    }
}

TEST_CASE("threads take over the items of one that is away on an errand") {
    cpu::ThreadPool pool;
    std::mt19937 random(2);
    for (int job = 0; job < 100; ++job) {
        const cpu::Threads threads{&pool, static_cast<unsigned>(1 + random() % 5)};
        std::promise<void> release;
        int errands = 0;
        std::future<void> errand = threads.aside([&, released = release.get_future().share()] {
            released.wait();
            ++errands;
        });
        std::vector<int> times(random() % 1000);
        threads.for_each(times.size(), [&](std::size_t i) { ++times[i]; });
        release.set_value();
        errand.get();
        CHECK(std::ranges::count(times, 1) == std::ssize(times));
        CHECK(errands == 1);
    }
}

TEST_CASE("a failure on any thread reaches the caller, and does not outlast its job") {
    cpu::ThreadPool pool;
    const cpu::Threads threads{&pool, 4};
    for (std::size_t bad = 0; bad < 1000; bad += 37) {
        const auto work = [&](std::size_t i) {
            if (i == bad) throw RunError(std::to_string(i));
        };
        CHECK(message_of<RunError>([&] { threads.for_each(1000, work); }) == std::to_string(bad));
        CHECK(message_of<RunError>([&] { threads.for_each(bad, work); }) == "no error");
    }
}

}  // namespace
}  // namespace optmc::test
