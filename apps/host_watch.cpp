#include "apps/host_watch.hpp"

#include <fmt/format.h>

#include <array>
#include <chrono>
#include <cstdlib>

#include "apps/command.hpp"
#include "apps/launcher.hpp"
#include "engine/cpu/host.hpp"
#include "engine/run/stopwatch.hpp"

namespace optmc::apps {
namespace {

// Silence is counted in these, not by the clock, so a job that is suspended as a whole goes on.
constexpr std::chrono::duration<double> usual_pause{0.2};
constexpr std::chrono::duration<double> last_pause{0.001};
constexpr double seconds_for_rank_0 = 5;

[[noreturn]] void end_job(std::string_view cause) {
    Console{true}.error(
        fmt::format("{}, so the job ends: run it again, and it resumes from any checkpoint; "
                    "--host-timeout allows a longer silence",
                    cause));
    const int code = static_cast<int>(ExitCode::failed);
    if (!kill_open_mpi_parent()) MPI_Abort(MPI_COMM_WORLD, code);
    std::_Exit(code);
}

}  // namespace

HostWatch::HostWatch(double timeout_seconds) : timeout_seconds_(timeout_seconds) {
    MPI_Comm_dup(MPI_COMM_WORLD, &ring_);
    MPI_Comm_rank(ring_, &rank_);
    meet_neighbours();
    int has_hosts = previous_ != MPI_PROC_NULL ? 1 : 0;
    MPI_Allreduce(MPI_IN_PLACE, &has_hosts, 1, MPI_INT, MPI_MAX, ring_);
    if (has_hosts != 0) thread_ = std::thread(&HostWatch::watch, this);
}

HostWatch::~HostWatch() {
    {
        const std::lock_guard lock(mutex_);
        ending_ = true;
    }
    changed_.notify_one();
    if (thread_.joinable()) thread_.join();
    MPI_Comm_free(&ring_);
}

// The launcher sees for itself when a process dies, so ranks on one host need no watch.
void HostWatch::meet_neighbours() {
    int size = 0;
    MPI_Comm_size(ring_, &size);
    const std::string own = cpu::host_name();
    const auto exchange_names = [&](int to, int from) {
        std::array<char, 512> name{};
        MPI_Sendrecv(own.data(), static_cast<int>(own.size()), MPI_CHAR, to, greeting, name.data(),
                     name.size() - 1, MPI_CHAR, from, greeting, ring_, MPI_STATUS_IGNORE);
        return std::string(name.data());
    };
    const int previous = (rank_ + size - 1) % size;
    const int next = (rank_ + 1) % size;
    previous_host_ = exchange_names(next, previous);
    if (previous_host_ != own) previous_ = previous;
    if (exchange_names(previous, next) != own) next_ = next;
}

void HostWatch::watch() {
    double silent_seconds = 0;
    std::unique_lock lock(mutex_);
    while (true) {
        send(next_, ending_ ? farewell : beat);
        if (ending_) next_ = MPI_PROC_NULL;
        if (previous_ == MPI_PROC_NULL || has_heard()) silent_seconds = 0;
        if (ending_ && previous_ == MPI_PROC_NULL) return;
        if (silent_seconds >= timeout_seconds_) raise_alarm();
        if (const auto cause = take(MPI_ANY_SOURCE, alarm)) end_job(*cause);
        const auto pause = ending_ ? last_pause : usual_pause;
        changed_.wait_for(lock, pause);
        silent_seconds += pause.count();
    }
}

// It never waits, as the other host may be the one that is lost.
void HostWatch::send(int to, Signal signal, std::string_view text) {
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Isend(text.data(), static_cast<int>(text.size()), MPI_CHAR, to, signal, ring_, &request);
    MPI_Request_free(&request);
}  // NOLINT(clang-analyzer-optin.mpi.MPI-Checker): a freed request needs no wait

std::optional<std::string> HostWatch::take(int from, Signal signal) {
    int has_come = 0;
    MPI_Status status;
    MPI_Iprobe(from, signal, ring_, &has_come, &status);
    if (has_come == 0) return std::nullopt;
    int size = 0;
    MPI_Get_count(&status, MPI_CHAR, &size);
    std::string text(size, '\0');
    MPI_Recv(text.data(), size, MPI_CHAR, status.MPI_SOURCE, signal, ring_, MPI_STATUS_IGNORE);
    return text;
}

bool HostWatch::has_heard() {
    const bool has_left = take(previous_, farewell).has_value();
    bool heard = has_left;
    while (take(previous_, beat)) heard = true;
    if (has_left) previous_ = MPI_PROC_NULL;
    return heard;
}

// Rank 0 may be out of reach too.
void HostWatch::raise_alarm() {
    const std::string cause =
        fmt::format("rank {} on {} has heard nothing from the host {} (rank {}) for {:g} s", rank_,
                    cpu::host_name(), previous_host_, previous_, timeout_seconds_.load());
    if (rank_ != 0) {
        send(0, alarm, cause);
        for (const Stopwatch clock; clock.seconds() < seconds_for_rank_0;) {
            take(MPI_ANY_SOURCE, alarm);  // MPI sends only while it is called
            std::this_thread::sleep_for(last_pause);
        }
    }
    end_job(cause);
}

}  // namespace optmc::apps
