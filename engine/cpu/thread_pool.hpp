// Threads that are started when first needed, and sleep between jobs.
#pragma once

#include <sys/types.h>

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <exception>
#include <functional>
#include <future>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

namespace optmc::cpu {

// A forked child has none of its parent's threads, and starts its own.
class ThreadPool {
public:
    ThreadPool() = default;
    ThreadPool(const ThreadPool&) = delete;
    ThreadPool& operator=(const ThreadPool&) = delete;
    ~ThreadPool();

    // Calls `work` on the caller's thread, and on as many of `count` - 1 others as arrive before
    // that call returns. It waits for them all, and rethrows if any throws.
    void run(unsigned count, const std::function<void()>& work);

    // Hands an errand to one worker, and returns. Wait for it before posting another.
    void post(std::packaged_task<void()> errand);

private:
    class Workers {
    public:
        ~Workers();
        void run(unsigned count, const std::function<void()>& work);
        void post(std::packaged_task<void()> errand);

    private:
        void hire(unsigned count);
        void serve(unsigned number);
        bool take_seat();
        void attempt();

        const std::function<void()>* work_ = nullptr;
        // These two are atomic, as threads that queue for a lock take longer than a short job does.
        std::atomic<unsigned> seats_ = 0;  // that are still free in the current job
        std::atomic<unsigned> busy_ = 0;   // its seats that are free or at work
        std::packaged_task<void()> errand_;
        std::atomic<bool> has_errand_ = false;
        std::mutex mutex_;
        std::condition_variable posted_;
        std::condition_variable done_;
        std::atomic<bool> closing_ = false;
        std::exception_ptr failure_;
        std::vector<std::thread> threads_;
    };

    void abandon_inherited_workers();
    Workers& workers();

    std::unique_ptr<Workers> workers_;
    pid_t process_ = 0;  // the process that owns the workers
};

// The threads that one job may use.
struct Threads {
    ThreadPool* pool = nullptr;
    unsigned count = 1;

    // Calls `work` on at most `most` threads and at least one. Each call must go on taking items
    // until none is left.
    void together(std::uint64_t most, const std::function<void()>& work) const;

    // Begins `work` on another thread, which joins no job until it is done. With only one thread,
    // it is done when it is waited for. Always wait for it, and before beginning another.
    [[nodiscard]] std::future<void> aside(std::function<void()> work) const;

    // Calls work(i) for each i below `items`, on several threads if there are enough items. In
    // calls of one size a thread mostly begins with the same items, and finds them in its cache.
    void for_each(std::size_t items, const std::function<void(std::size_t)>& work) const;

    // The same where one item is worth a thread. It rethrows the failure of the first that fails.
    void for_each_slow(std::size_t items, const std::function<void(std::size_t)>& work) const;

    // Gives each thread one worker, and calls work(worker, i) for each i below `items`.
    template <class Index, class Make, class Work>
    void share_among(Index items, Make make_worker, Work work) const {
        std::atomic<Index> next = 0;
        together(items, [&] {
            auto worker = make_worker();
            for (Index i = 0; (i = next++) < items;) work(worker, i);
        });
    }
};

}  // namespace optmc::cpu
