// Ends the job if a host falls silent, as MPI would wait for it for ever.
//
// The ranks form a ring. Wherever it passes from one host to another, a thread sends a heartbeat to
// a thread on the other side. So a rank that is only slow or busy is not taken for lost. One
// that misses the beats tells rank 0, which ends the job.
#pragma once

#include <mpi.h>

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

namespace optmc::apps {

// Making and destroying it are collective. It needs MPI_THREAD_MULTIPLE.
class HostWatch {
public:
    explicit HostWatch(double timeout_seconds);
    HostWatch(const HostWatch&) = delete;
    HostWatch& operator=(const HostWatch&) = delete;
    ~HostWatch();

    void set_timeout(double seconds) { timeout_seconds_ = seconds; }

private:
    enum Signal : int { greeting, beat, farewell, alarm };

    void meet_neighbours();
    void watch();
    void send(int to, Signal signal, std::string_view text = {});
    std::optional<std::string> take(int from, Signal signal);
    bool has_heard();
    [[noreturn]] void raise_alarm();

    MPI_Comm ring_ = MPI_COMM_NULL;
    int rank_ = 0;
    int previous_ = MPI_PROC_NULL;  // this rank listens to it, until its farewell
    int next_ = MPI_PROC_NULL;
    std::string previous_host_;
    std::atomic<double> timeout_seconds_;
    std::mutex mutex_;
    std::condition_variable changed_;
    bool ending_ = false;
    std::thread thread_;
};

}  // namespace optmc::apps
