#include "engine/cpu/thread_pool.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <system_error>
#include <tuple>
#include <utility>

#include "engine/run/stopwatch.hpp"
#include "optmc/errors.hpp"

namespace optmc::cpu {
namespace {

thread_local unsigned worker_number = 0;  // 0 for a thread that is not a pool's

// One thread's first items. Others take from it when theirs are done.
struct alignas(128) Lane {
    std::atomic<std::size_t> next;
    std::size_t end;
};

// Spins briefly, as sleeping and waking take longer than the gaps between a short job's steps. Even
// a yield is a system call, which the shortest gaps do without.
template <class Ready>
bool linger_until(Ready ready) {
    const Stopwatch waited;
    while (!ready()) {
        if (waited.seconds() > 2e-3) return false;
        if (waited.seconds() > 2e-5) std::this_thread::yield();
    }
    return true;
}

}  // namespace

ThreadPool::~ThreadPool() {
    abandon_inherited_workers();
}

void ThreadPool::run(unsigned count, const std::function<void()>& work) {
    workers().run(count, work);
}

void ThreadPool::post(std::packaged_task<void()> errand) {
    workers().post(std::move(errand));
}

ThreadPool::Workers& ThreadPool::workers() {
    abandon_inherited_workers();
    if (!workers_) workers_ = std::make_unique<Workers>();
    return *workers_;
}

// A forked child leaks its parent's workers: destroying them would join threads that it lacks.
void ThreadPool::abandon_inherited_workers() {
    const pid_t process = ::getpid();
    if (std::exchange(process_, process) != process) std::ignore = workers_.release();
}

ThreadPool::Workers::~Workers() {
    {
        const std::lock_guard lock(mutex_);
        closing_ = true;
    }
    posted_.notify_all();
    for (std::thread& thread : threads_) thread.join();
}

// The caller's thread is one of the `count`.
void ThreadPool::Workers::hire(unsigned count) {
    try {
        for (auto number = static_cast<unsigned>(threads_.size()) + 1; number < count; ++number)
            threads_.emplace_back(&Workers::serve, this, number);
    } catch (const std::system_error& error) {
        throw RunError(fmt::format("could not start {} threads: {}", count, error.what()));
    }
}

void ThreadPool::Workers::post(std::packaged_task<void()> errand) {
    hire(2);
    errand_ = std::move(errand);
    std::unique_lock lock(mutex_);
    has_errand_ = true;
    lock.unlock();
    posted_.notify_one();
}

void ThreadPool::Workers::run(unsigned count, const std::function<void()>& work) {
    hire(count);
    work_ = &work;
    busy_ = count - 1;
    std::unique_lock lock(mutex_);
    seats_ = count - 1;
    lock.unlock();
    posted_.notify_all();

    attempt();
    busy_ -= seats_.exchange(0);
    linger_until([this] { return busy_ == 0; });
    lock.lock();
    done_.wait(lock, [this] { return busy_ == 0; });
    if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

bool ThreadPool::Workers::take_seat() {
    unsigned free = seats_;
    while (free > 0 && !seats_.compare_exchange_weak(free, free - 1)) {
    }
    return free > 0;
}

void ThreadPool::Workers::serve(unsigned number) {
    worker_number = number;
    const auto is_wanted = [this] { return seats_ > 0 || has_errand_ || closing_; };
    while (!closing_) {
        if (!linger_until(is_wanted)) {
            std::unique_lock lock(mutex_);
            posted_.wait(lock, is_wanted);
        }
        if (has_errand_ && has_errand_.exchange(false)) std::exchange(errand_, {})();
        if (!take_seat()) continue;
        attempt();
        // A seat taken again would only find the work gone.
        if ((busy_ -= 1 + seats_.exchange(0)) > 0) continue;
        const std::lock_guard lock(mutex_);
        done_.notify_one();
    }
}

void ThreadPool::Workers::attempt() {
    try {
        (*work_)();
    } catch (...) {
        const std::lock_guard lock(mutex_);
        failure_ = std::current_exception();
    }
}

void Threads::together(std::uint64_t most, const std::function<void()>& work) const {
    const auto used = static_cast<unsigned>(std::min<std::uint64_t>(count, most));
    if (used <= 1) return work();
    pool->run(used, work);
}

std::future<void> Threads::aside(std::function<void()> work) const {
    if (count <= 1) return std::async(std::launch::deferred, std::move(work));
    std::packaged_task<void()> errand(std::move(work));
    std::future<void> done = errand.get_future();
    pool->post(std::move(errand));
    return done;
}

void Threads::for_each(std::size_t items, const std::function<void(std::size_t)>& work) const {
    constexpr std::size_t fewest = 64;  // that are worth waking a thread for
    constexpr std::size_t helping = 32;
    const std::size_t used = std::min<std::size_t>(count, items / fewest);
    if (used <= 1) {
        for (std::size_t i = 0; i < items; ++i) work(i);
        return;
    }
    std::vector<Lane> lanes(used);
    for (std::size_t i = 0; i < used; ++i) {
        lanes[i].next = items * i / used;
        lanes[i].end = items * (i + 1) / used;
    }
    together(used, [&] {
        for (std::size_t turn = 0; turn < used; ++turn) {
            auto& [next, end] = lanes[(worker_number + turn) % used];
            for (std::size_t first = 0; next < end && (first = next.fetch_add(helping)) < end;) {
                for (std::size_t i = first; i < std::min(end, first + helping); ++i) work(i);
            }
        }
    });
}

void Threads::for_each_slow(std::size_t items, const std::function<void(std::size_t)>& work) const {
    std::vector<std::exception_ptr> failures(items);
    std::atomic<std::size_t> next = 0;
    together(items, [&] {
        for (std::size_t i = 0; (i = next++) < items;) {
            try {
                work(i);
            } catch (...) {
                failures[i] = std::current_exception();
                next = items;
            }
        }
    });
    for (const std::exception_ptr& failure : failures) {
        if (failure) std::rethrow_exception(failure);
    }
}

}  // namespace optmc::cpu
