// Shows progress, and heeds a stop, while a large job has no figures yet.
#pragma once

#include <condition_variable>
#include <mutex>
#include <optional>
#include <string_view>
#include <thread>

#include "apps/command.hpp"
#include "apps/output.hpp"
#include "engine/run/stopwatch.hpp"

namespace optmc::apps {

// Reading a large input and preparing it can take many seconds, in which there is nothing to save.
// So a thread of its own watches for a signal or the time limit. If the first round is not done
// half a second later, it writes a result with no paths and ends the process. Several ranks are
// never ended so, as the others would be left waiting.
class StartWatch {
public:
    StartWatch(const Invocation& invocation, const Output& output);
    StartWatch(const StartWatch&) = delete;
    StartWatch& operator=(const StartWatch&) = delete;
    ~StartWatch() { end(); }

    // A job that was quick to read is quick to prepare, and this then ends the watch.
    void note_input_read();

    // For the first report of progress, or the end of the run.
    void end();

private:
    void watch();
    void show_progress();
    [[noreturn]] void exit_without_paths(std::string_view cause) const;

    const Invocation& invocation_;
    const Output& output_;
    std::optional<double> time_limit_;
    Stopwatch clock_;
    double next_line_seconds_ = 1;
    std::mutex mutex_;
    std::condition_variable changed_;
    bool input_read_ = false;
    bool ended_ = false;
    std::thread thread_;
};

}  // namespace optmc::apps
