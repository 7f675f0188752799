// Makes a large book's empty results beside the other work. One core takes as long over that as a
// GPU takes to price them.
#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <future>
#include <span>
#include <thread>
#include <vector>

#include "engine/cpu/huge_pages.hpp"
#include "engine/cpu/thread_pool.hpp"
#include "optmc/result.hpp"

namespace optmc {

// Nothing else may use the vector until this is destroyed, which waits for all `count`.
class GrowingResults {
public:
    GrowingResults(std::vector<Valuation>& results, std::size_t count, cpu::Threads threads)
        : made_(results.size()) {
        cpu::reserve_huge(results, count);
        first_ = results.data();
        if (made_ == count) return;
        making_ = threads.aside([this, &results, count] {
            while (results.size() < count) {
                results.resize(std::min(results.size() + step, count));
                made_ = results.size();
            }
        });
    }
    GrowingResults(const GrowingResults&) = delete;
    GrowingResults& operator=(const GrowingResults&) = delete;
    ~GrowingResults() {
        if (making_.valid()) making_.wait();
    }

    // Waits for the first so many.
    std::span<Valuation> first(std::size_t count) {
        while (made_ < count) {
            if (making_.wait_for(std::chrono::seconds{0}) != std::future_status::timeout)
                making_.get();
            std::this_thread::yield();
        }
        return {first_, count};
    }

private:
    static constexpr std::size_t step = 256;

    std::atomic<std::size_t> made_;
    Valuation* first_ = nullptr;
    std::future<void> making_;
};

}  // namespace optmc
