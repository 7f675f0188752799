#include "engine/run/driver.hpp"

#include <algorithm>
#include <cmath>

#include "engine/cpu/chunk.hpp"
#include "engine/cuda/gpu.hpp"
#include "engine/results/warnings.hpp"
#include "engine/run/exchange.hpp"
#include "engine/serial/records.hpp"

namespace optmc {

template <class Archive>
void fields(Archive& archive, Order& order) {
    transfer(archive, order.members, order.brackets, order.capacity, order.chunks.first,
             order.chunks.end, order.by_position, order.bounds);
}

template <class Archive>
void fields(Archive& archive, Progress& progress) {
    transfer(archive, progress.share_done, progress.paths, progress.seconds,
             progress.paths_per_second, progress.seconds_left, progress.price, progress.std_error,
             progress.awaited);
}

namespace {

constexpr double round_seconds = 0.2;
constexpr double shortest_round = 0.01;
constexpr double longest_round = 3;
constexpr double trips_in_round = 60;    // a round makes three, which then take 5% of it
constexpr double slow_chunk_cost = 3e7;  // about a tenth of a second
constexpr std::size_t most_retries_told = 10;

// Adds its own lifetime to a phase's seconds, and marks that range for GPU profilers.
class Timed {
public:
    Timed(const char* name, double& seconds) : marker_(name), seconds_(seconds) {}
    Timed(const Timed&) = delete;
    Timed& operator=(const Timed&) = delete;
    ~Timed() { seconds_ += stopwatch_.seconds(); }

private:
    cuda::Marker marker_;
    double& seconds_;
    Stopwatch stopwatch_;
};

}  // namespace

Driver::Coordinator::Coordinator(const Job& job, PreparedWave& wave, cpu::Threads threads,
                                 RunState state, bool has_lone_gpu, LoadBalance first_guess)
    : schedule(job, wave, threads, std::move(state), has_lone_gpu),
      balance(std::move(first_guess)),
      at_start(schedule.progress()) {}

Driver::Driver(const Job& job, Checkpoint& checkpoint, Ranks& ranks, DeviceGroup& devices)
    : job_(job),
      checkpoint_(checkpoint),
      ranks_(ranks),
      devices_(devices),
      wave_(job, devices.setup().threads, devices.setup().workspace->prepared_wave,
            std::bind_front(&DeviceGroup::train, &devices)) {}

bool Driver::simulate(const std::function<void()>& meanwhile) {
    const DeviceSetup& setup = devices_.setup();
    const std::vector<std::uint64_t> widths = gather(ranks_, setup.width);
    LoadBalance first_guess(gather(ranks_, setup.speed), std::reduce(widths.begin(), widths.end()),
                            job_.settings.generator == Generator::curand_mt19937);
    on_rank_0(ranks_, [&] {
        RunState saved = checkpoint_.load(job_, setup.gpus.empty() ? Backend::cpu : Backend::cuda);
        coordinator_.emplace(job_, wave_, setup.threads, std::move(saved), setup.has_lone_gpu,
                             std::move(first_guess));
        finished_ = schedule().finished();
    });
    broadcast(ranks_, finished_);
    std::optional<Pipeline> pipeline;
    if (!setup.pipeline.empty()) pipeline.emplace(job_, devices_);
    play_rounds([&] {
        if (!pipeline || !play_round(*pipeline)) play_round(meanwhile);
    });
    return finished_;
}

bool Driver::play(Pass& pass, double cost) {
    const double before = later_done_;
    finished_ = pass.finished();
    play_rounds([&] {
        busy_seconds_ += pass.play_round(coordinator_ ? &balance() : nullptr, next_round_seconds());
        finished_ = pass.finished();
        later_done_ = before + cost * pass.share_done();
        on_rank_0(ranks_, [&] { note_advance(); });
    });
    return finished_;
}

Task Driver::task_for(std::uint32_t item) {
    wave_.load({item});
    Task task = wave_.task();
    allow_interruption(task);
    return task;
}

const Prepared& Driver::prepared(std::uint32_t item) {
    return wave_.of_item(item);
}

// Runs rounds until one sets finished_, or the run is stopped.
void Driver::play_rounds(const std::function<void()>& play_one) {
    while (!finished_) {
        try {
            play_one();
        } catch (const RoundAbandoned&) {
            return schedule().drop_order();
        } catch (const RunError&) {
            // A failed round changes nothing, so the rounds before it are worth saving.
            if (coordinator_) checkpoint_.save_last(schedule().state());
            throw;
        }
        if (!finished_ && agreed_to_stop()) break;
    }
}

// Several ranks report progress only together, and so only between rounds.
void Driver::allow_interruption(Task& task) {
    const auto pass = std::min<std::uint64_t>(task.subjects.size(), cpu::positions_per_pass);
    const double chunk_cost = task.layout.chunk_paths() * job_.path_cost(wave_.shape(), pass);
    if (chunk_cost >= slow_chunk_cost && ranks_.size() == 1) task.interruption = &interruption_;
}

// A stop needs figures to report, so the first round is always finished.
bool Driver::stops_within_round() {
    if (reported_.paths == 0) return false;
    Progress now = reported_;
    now.seconds = clock_.seconds();
    if (job_.settings.on_progress && !job_.settings.on_progress(now)) ending_ = Ending::cancelled;
    if (seconds_to_limit() <= 0) ending_ = Ending::time_limit;
    return ending_ != Ending::finished;
}

double Driver::seconds_to_limit() const {
    return job_.settings.time_limit.value_or(infinity) - job_.seconds_to_prepare - clock_.seconds();
}

double Driver::next_round_seconds() const {
    const Settings& settings = job_.settings;
    double seconds = std::min(
        std::clamp(trips_in_round * trip_seconds_.value_or(0), round_seconds, longest_round),
        seconds_to_limit());
    if (!settings.checkpoint.empty()) seconds = std::min(seconds, settings.checkpoint_every);
    return std::max(seconds, shortest_round);
}

void Driver::play_round(const std::function<void()>& meanwhile) {
    Order order;
    on_rank_0(ranks_, [&] {
        Phases& phases = devices_.log().phases;
        const double before = phases.simulation;
        const Timed timed("selection", phases.selection);
        order = schedule().next_order(balance(), next_round_seconds());
        phases.selection -= phases.simulation - before;  // the training of a new wave's policies
    });
    broadcast(ranks_, order);

    Tallies* tallies = nullptr;
    double seconds = 0;
    double with_waiting = 0;
    std::vector<double> seconds_by_rank;
    {
        const Timed round("round", with_waiting);
        seconds_by_rank = gather_from(ranks_, [&] {
            const double compiled_before = devices_.log().compiling.seconds;
            const Stopwatch own;
            tallies = &simulate_share(order, meanwhile);
            seconds = own.seconds();
            // Compiling says nothing of a rank's speed.
            return seconds - (devices_.log().compiling.seconds - compiled_before);
        });
    }
    busy_seconds_ += seconds;
    if (ranks_.size() > 1) {
        devices_.log().phases.communication += with_waiting - seconds;
        const Timed timed("communication", devices_.log().phases.communication);
        reduce(ranks_, *tallies);
    }

    on_rank_0(ranks_, [&] { absorb(order, *tallies, seconds_by_rank); });
    broadcast(ranks_, finished_);
}

// Its steps overlap, so all of its time counts as simulation.
bool Driver::play_round(Pipeline& pipeline) {
    const cuda::Marker marker("pipeline");
    const Stopwatch stopwatch;
    if (!pipeline.play_round(schedule(), balance(), next_round_seconds())) return false;
    const double seconds = stopwatch.seconds();
    busy_seconds_ += seconds;
    devices_.log().phases.simulation += seconds;
    finished_ = schedule().finished();
    note_advance();
    return true;
}

// Simulates this rank's share of the order. The tallies have a row for every member of the wave.
Tallies& Driver::simulate_share(const Order& order, const std::function<void()>& also) {
    wave_.load(order.members);
    const auto rank = static_cast<std::size_t>(ranks_.rank());
    Task task = wave_.task();
    task.brackets = order.brackets;
    task.levels = job_.levels.size();
    task.capacity = order.capacity;
    task.chunks = order.chunks_of(rank);
    task.continues = order.chunks.first > 0;
    allow_interruption(task);
    const Range rows = order.rows_of(rank);
    const bool has_work = rows.size() > 0 && task.chunks.size() > 0;

    std::vector<QuantileRanks> final_ranks;
    if (ranks_.size() == 1 && task.chunks.size() == task.layout.chunks()) {
        final_ranks = job_.final_ranks();
        task.final_ranks = final_ranks;
        task.sample_ranks = order.sample_ranks;
    }
    const auto meanwhile = [&] {
        if (coordinator_) schedule().make_room();
        if (also) also();
    };
    if (has_work && rows.size() == order.members.size()) return devices_.simulate(task, meanwhile);
    padded_.reset(order.members.size(), task.tallied_channels(), task.levels);
    if (has_work) padded_.absorb(devices_.simulate(task.part(rows), meanwhile), rows.first);
    return padded_;
}

void Driver::absorb(const Order& order, Tallies& tallies, const std::vector<double>& seconds) {
    const Layout layout = wave_.layout();
    for (std::size_t rank = 0; rank < seconds.size(); ++rank) {
        const Range chunks = order.chunks_of(rank);
        const auto paths = layout.paths_before(chunks.end) - layout.paths_before(chunks.first);
        const double cost = job_.path_cost(wave_.shape(), order.rows_of(rank).size());
        balance().record(rank, cost * static_cast<double>(paths), seconds[rank]);
    }
    {
        const Timed timed("selection", devices_.log().phases.selection);
        schedule().absorb(order.chunks, tallies);
    }
    finished_ = schedule().finished();
    note_advance();
}

void Driver::note_advance() {
    checkpoint_.advanced();
    if (!finished_) checkpoint_.save_when_due(schedule().state());
}

Progress Driver::progress() {
    Progress now = schedule().progress();
    Progress start = coordinator_.value().at_start;
    start.share_done /= 1 + later_cost_;
    now.share_done = (now.share_done + later_done_) / (1 + later_cost_);
    now.seconds = clock_.seconds();
    now.paths_per_second =
        static_cast<double>(now.paths - std::min(now.paths, start.paths)) / now.seconds;
    const double gained = now.share_done - start.share_done;
    if (gained > 0) now.seconds_left = now.seconds * (1 - now.share_done) / gained;
    return now;
}

bool Driver::agreed_to_stop() {
    Progress now;
    if (coordinator_) now = progress();
    const Stopwatch trip;
    broadcast(ranks_, now);
    reported_ = now;
    const std::vector<double> votes = gather_from(ranks_, [&] {
        return !job_.settings.on_progress || job_.settings.on_progress(now) ? 1.0 : 0.0;
    });
    if (ranks_.size() > 1)
        trip_seconds_ = std::min(trip_seconds_.value_or(infinity), trip.seconds());
    if (ending_ == Ending::finished && coordinator_) {
        if (std::ranges::count(votes, 0) > 0) ending_ = Ending::cancelled;
        if (seconds_to_limit() <= 0) ending_ = Ending::time_limit;
    }
    broadcast(ranks_, ending_);
    return ending_ != Ending::finished && now.paths > 0;  // a rerun has no figures yet
}

BatchResult Driver::conclude() {
    BatchResult result;
    RunInfo& run = result.run;
    std::vector<Diagnostic> warnings;
    for (const std::vector<std::string>& retries : gather(ranks_, devices_.log().retries)) {
        for (const std::string& retry : retries) {
            if (++run.retries <= most_retries_told)
                warnings.push_back({.code = "retry", .message = retry});
        }
    }
    on_rank_0(ranks_, [&] {
        run.unsaved = !checkpoint_.save_last(schedule().state());
        std::ranges::copy(checkpoint_.warnings(), std::back_inserter(warnings));
        run.resumed_paths = checkpoint_.resumed() ? coordinator_.value().at_start.paths : 0;
        run.replays = schedule().reruns();
        const std::uint64_t paths = schedule().progress().paths;
        result.positions = schedule().take_results();
        run.seconds = clock_.seconds();
        run.paths_per_second =
            static_cast<double>(paths - std::min(paths, run.resumed_paths)) / run.seconds;
    });
    run.ending = finished_ ? Ending::finished : ending_;
    run.ranks = ranks_.size();
    run.rank_seconds = reduce_seconds(ranks_, busy_seconds_);
    run.phases = devices_.log().phases;
    run.kernels_compiled = devices_.log().compiling.kernels;
    run.compile_seconds = devices_.log().compiling.seconds;
    run.block_size = devices_.log().shape.block_size;
    run.grid_size = devices_.log().shape.grid_size;
    broadcast(ranks_, result.positions, warnings, run.unsaved, run.retries, run.resumed_paths,
              run.replays, run.seconds, run.paths_per_second, run.rank_seconds.min,
              run.rank_seconds.max, run.rank_seconds.mean);
    add_warnings(result, warnings);
    return result;
}

}  // namespace optmc
