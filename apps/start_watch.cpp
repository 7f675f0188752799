// Shows progress, and heeds a stop, while a large job has no figures yet.
#include "apps/start_watch.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <system_error>

#include "apps/signals.hpp"
#include "io/output/json_writer.hpp"
#include "io/output/records.hpp"

namespace optmc::apps {
namespace {

constexpr double quick_reading_seconds = 0.1;
constexpr double grace_seconds = 0.5;

const char* stage_of(bool input_read) {
    return input_read ? "preparing the first paths" : "reading the input";
}

std::string result_without_paths(io::Format format, const std::string& warning) {
    if (format == io::Format::table) return fmt::format("PARTIAL RESULT: {}\n", warning);
    if (format == io::Format::csv) {
        const io::Record row{
            {"paths", std::uint64_t{0}}, {"warnings", warning}, {"complete", false}};
        return io::to_csv({&row, 1});
    }
    return io::to_json([&](io::TreeWriter& out) {
        out.object(io::TreeWriter::Layout::lines, [&] {
            out.field("paths", std::uint64_t{0});
            out.field("complete", false);
            out.field("warnings", std::vector{warning});
        });
    });
}

}  // namespace

StartWatch::StartWatch(const Invocation& invocation, const Output& output)
    : invocation_(invocation), output_(output) {
    all_or_none(*invocation.ranks,
                [&] { time_limit_ = invocation.inputs.get<double>(io::Field::time_limit); });
    try {
        if (invocation.ranks->rank() == 0) thread_ = std::thread(&StartWatch::watch, this);
    } catch (const std::system_error&) {
        ended_ = true;  // the job can run unwatched
    }
}

void StartWatch::note_input_read() {
    if (clock_.seconds() < quick_reading_seconds) return end();
    const std::lock_guard lock(mutex_);
    input_read_ = true;
}

void StartWatch::end() {
    if (!thread_.joinable()) return;
    {
        const std::lock_guard lock(mutex_);
        ended_ = true;
    }
    changed_.notify_one();
    thread_.join();
}

void StartWatch::watch() {
    std::optional<Stopwatch> since_due;
    std::unique_lock lock(mutex_);
    while (!changed_.wait_for(lock, std::chrono::milliseconds{50}, [this] { return ended_; })) {
        const bool out_of_time = time_limit_ && clock_.seconds() >= *time_limit_;
        if (!since_due && (out_of_time || stop_requested())) since_due.emplace();
        if (since_due && since_due->seconds() >= grace_seconds && invocation_.ranks->size() == 1) {
            exit_without_paths(out_of_time ? "at the time limit" : "by a signal");
        }
        show_progress();
    }
}

void StartWatch::show_progress() {
    const double seconds = clock_.seconds();
    const bool is_being_typed = !input_read_ && invocation_.inputs.text(io::Field::book) == "-" &&
                                ::isatty(STDIN_FILENO) == 1;
    if (seconds < next_line_seconds_ || is_being_typed) return;
    const std::string line = fmt::format("{}, {:.0f} s so far", stage_of(input_read_), seconds);
    const bool live = Console::is_live();
    live ? invocation_.console.status(line) : invocation_.console.note(line);
    next_line_seconds_ = seconds + (live ? 1 : std::min(seconds, 60.0));
}

// The other threads are still at work, so no destructor may run.
void StartWatch::exit_without_paths(std::string_view cause) const {
    const std::string warning =
        fmt::format("stopped {} while {}, so there are no figures", cause, stage_of(input_read_));
    ExitCode code = ExitCode::partial;
    invocation_.console.note(warning);
    try {
        output_.write(result_without_paths(output_.format(), warning));
    } catch (const Error& error) {
        invocation_.console.error(error.what());
        code = ExitCode::failed;
    }
    std::_Exit(static_cast<int>(code));
}

}  // namespace optmc::apps
