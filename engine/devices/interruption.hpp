// Lets a stop cut short a round whose chunks each take seconds.
#pragma once

#include <atomic>
#include <exception>
#include <functional>
#include <thread>
#include <utility>

#include "engine/run/stopwatch.hpp"

namespace optmc {

// The round is discarded whole, so the work done is still a prefix of the chunks.
struct RoundAbandoned : std::exception {};

class Interruption {
public:
    // `should_stop` is asked at most this often, and only on this thread.
    explicit Interruption(std::function<bool()> should_stop, double every_seconds = 0.25)
        : should_stop_(std::move(should_stop)), every_seconds_(every_seconds) {}

    // Any thread may call this between pieces of a chunk. Throws RoundAbandoned.
    void check() {
        if (std::this_thread::get_id() == asker_ && !stopped_ &&
            since_asked_.seconds() >= every_seconds_) {
            stopped_ = should_stop_();
            since_asked_ = {};
        }
        if (stopped_) throw RoundAbandoned{};
    }

private:
    std::function<bool()> should_stop_;
    double every_seconds_;
    std::thread::id asker_ = std::this_thread::get_id();
    Stopwatch since_asked_;
    std::atomic<bool> stopped_ = false;
};

}  // namespace optmc
