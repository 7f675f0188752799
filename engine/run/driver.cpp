// A round: rank 0 writes an order, every rank simulates its share, the tallies are reduced, and
// rank 0 adds them in, saves and reports. The work done is therefore always a prefix of the chunks.
#include "engine/run/driver.hpp"

#include <algorithm>
#include <optional>

#include "engine/checkpoint/checkpoint.hpp"
#include "engine/cuda/gpu.hpp"
#include "engine/risk/risk_result.hpp"
#include "engine/risk/second_pass.hpp"
#include "engine/run/exchange.hpp"
#include "engine/run/schedule.hpp"
#include "engine/run/stopwatch.hpp"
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
             progress.paths_per_second, progress.seconds_left, progress.price, progress.std_error);
}

namespace {

constexpr double round_seconds = 0.2;
constexpr double shortest_round = 0.01;
constexpr std::size_t most_retries_told = 10;

// Adds the time that it lives to a phase, and marks it for GPU profilers.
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

// What only rank 0 keeps.
struct Lead {
    Lead(const Job& job, PreparedWave& prepared_wave, const DeviceSetup& devices,
         std::vector<double> speeds)
        : checkpoint(job, devices.gpus.empty() ? Backend::cpu : Backend::cuda),
          schedule(job, prepared_wave, devices.threads, checkpoint.load()),
          balance(std::move(speeds), job.settings.generator == Generator::curand_mt19937),
          at_start(schedule.progress()) {}

    Checkpoint checkpoint;
    Schedule schedule;
    LoadBalance balance;
    Progress at_start;
};

class Driver {
public:
    Driver(const Job& job, Ranks& ranks, DeviceGroup& devices)
        : job_(job),
          ranks_(ranks),
          devices_(devices),
          wave_(job, devices.setup().threads, devices.setup().workspace->prepared_wave) {}

    BatchResult price() {
        simulate();
        return conclude();
    }

    RiskResult risk() {
        simulate();
        if (finished_) replay();
        std::optional<Attribution> attribution;
        if (lead_ && finished_) attribution = lead_->schedule.state().attribution;
        broadcast(ranks_, attribution);
        BatchResult first_pass = conclude();
        wave_.load({0});
        return risk_result(job_, *devices_.setup().stages, wave_.task(), std::move(first_pass),
                           attribution);
    }

private:
    void simulate() {
        std::vector<double> speeds = gather(ranks_, devices_.setup().speed);
        on_rank_0([&] {
            lead_.emplace(job_, wave_, devices_.setup(), std::move(speeds));
            finished_ = lead_->schedule.finished();
        });
        broadcast(ranks_, finished_);
        play_rounds([&] { play_round(); });
    }

    void replay() {
        wave_.load({0});
        SecondPass pass(job_, ranks_, devices_, wave_.task(),
                        lead_ ? &lead_->schedule.state() : nullptr);
        finished_ = pass.finished();
        play_rounds([&] {
            busy_seconds_ +=
                pass.play_round(lead_ ? &lead_->balance : nullptr, next_round_seconds());
            finished_ = pass.finished();
            on_rank_0([&] { note_advance(); });
        });
    }

    // Until one sets finished_, or the run is stopped.
    void play_rounds(const std::function<void()>& play) {
        while (!finished_) {
            try {
                play();
            } catch (const RunError&) {
                save_last_good_state();
                throw;
            }
            if (!finished_ && agreed_to_stop()) break;
        }
    }

    template <class Step>
    void on_rank_0(Step step) {
        all_or_none(ranks_, [&] {
            if (ranks_.rank() == 0) step();
        });
    }

    // A failed round changes nothing, so the rounds before it are worth keeping.
    void save_last_good_state() {
        std::vector<std::string> unheard;
        if (lead_) lead_->checkpoint.save_last(lead_->schedule.state(), unheard);
    }

    [[nodiscard]] double next_round_seconds() const {
        const Settings& settings = job_.settings;
        double seconds =
            std::min(round_seconds, settings.time_limit.value_or(infinity) - clock_.seconds());
        if (!settings.checkpoint.empty()) seconds = std::min(seconds, settings.checkpoint_every);
        return std::max(seconds, shortest_round);
    }

    void play_round() {
        Order order;
        on_rank_0([&] {
            const Timed timed("selection", devices_.log().phases.selection);
            order = lead_->schedule.next_order(lead_->balance, next_round_seconds());
        });
        broadcast(ranks_, order);

        Tallies* tallies = nullptr;
        double seconds = 0;
        double with_waiting = 0;
        {
            const Timed round("round", with_waiting);
            all_or_none(ranks_, [&] {
                const Stopwatch own;
                tallies = &simulate_share(order);
                seconds = own.seconds();
            });
        }
        busy_seconds_ += seconds;
        std::vector<double> seconds_by_rank{seconds};
        if (ranks_.size() > 1) {
            devices_.log().phases.communication += with_waiting - seconds;
            const Timed timed("communication", devices_.log().phases.communication);
            reduce(ranks_, *tallies);
            seconds_by_rank = gather(ranks_, seconds);
        }

        on_rank_0([&] { absorb(order, *tallies, seconds_by_rank); });
        broadcast(ranks_, finished_);
    }

    // Returns tallies with a row for every member.
    Tallies& simulate_share(const Order& order) {
        wave_.load(order.members);
        const auto rank = static_cast<std::size_t>(ranks_.rank());
        Task task = wave_.task();
        task.brackets = order.brackets;
        task.levels = job_.levels.size();
        task.capacity = order.capacity;
        task.chunks = order.chunks_of(rank);
        task.continues = order.chunks.first > 0;
        const Range rows = order.rows_of(rank);
        const bool has_work = rows.size() > 0 && task.chunks.size() > 0;

        std::vector<QuantileRanks> final_ranks;
        if (ranks_.size() == 1 && task.chunks.size() == task.layout.chunks()) {
            for (const ConfidenceLevel& level : job_.levels)
                final_ranks.push_back(level.ranks(job_.paths));
            task.final_ranks = final_ranks;
        }
        const auto meanwhile = [&] {
            if (lead_) lead_->schedule.make_room();
        };
        if (has_work && rows.size() == order.members.size())
            return devices_.simulate(task, meanwhile);
        padded_.reset(order.members.size(), task.tallied_channels(), task.levels);
        if (has_work) padded_.absorb(devices_.simulate(task.part(rows), meanwhile), rows.first);
        return padded_;
    }

    void absorb(const Order& order, Tallies& tallies, const std::vector<double>& seconds) {
        const Layout layout = wave_.layout();
        for (std::size_t rank = 0; rank < seconds.size(); ++rank) {
            const Range chunks = order.chunks_of(rank);
            const auto paths = layout.paths_before(chunks.end) - layout.paths_before(chunks.first);
            const double cost = job_.path_cost(wave_.shape(), order.rows_of(rank).size());
            lead_->balance.record(rank, cost * static_cast<double>(paths), seconds[rank]);
        }
        {
            const Timed timed("selection", devices_.log().phases.selection);
            lead_->schedule.absorb(order, tallies);
        }
        finished_ = lead_->schedule.finished();
        note_advance();
    }

    void note_advance() {
        lead_->checkpoint.advanced();
        if (!finished_) lead_->checkpoint.save_when_due(lead_->schedule.state());
    }

    [[nodiscard]] Progress progress() const {
        Progress now = lead_->schedule.progress();
        const Progress& start = lead_->at_start;
        now.seconds = clock_.seconds();
        now.paths_per_second =
            static_cast<double>(now.paths - std::min(now.paths, start.paths)) / now.seconds;
        const double gained = now.share_done - start.share_done;
        if (gained > 0) now.seconds_left = now.seconds * (1 - now.share_done) / gained;
        return now;
    }

    bool agreed_to_stop() {
        Progress now;
        if (lead_) now = progress();
        broadcast(ranks_, now);
        bool go_on = true;
        all_or_none(ranks_, [&] {
            if (job_.settings.on_progress) go_on = job_.settings.on_progress(now);
        });
        const std::vector<std::uint8_t> votes = gather<std::uint8_t>(ranks_, go_on ? 1 : 0);
        if (ending_ == Ending::finished && lead_) {
            if (std::ranges::count(votes, 0) > 0) ending_ = Ending::cancelled;
            if (clock_.seconds() >= job_.settings.time_limit.value_or(infinity))
                ending_ = Ending::time_limit;
        }
        broadcast(ranks_, ending_);
        return ending_ != Ending::finished && now.paths > 0;  // a replay has no figures yet
    }

    BatchResult conclude() {
        BatchResult result;
        RunInfo& run = result.run;
        for (const std::vector<std::string>& retries : gather(ranks_, devices_.log().retries)) {
            for (const std::string& retry : retries) {
                if (++run.retries <= most_retries_told) result.warnings.push_back(retry);
            }
        }
        on_rank_0([&] {
            run.unsaved = !lead_->checkpoint.save_last(lead_->schedule.state(), result.warnings);
            run.resumed_paths = lead_->checkpoint.resumed() ? lead_->at_start.paths : 0;
            run.replays = lead_->schedule.replays();
            const std::uint64_t paths = lead_->schedule.progress().paths;
            result.positions = lead_->schedule.take_results();
            run.seconds = clock_.seconds();
            run.paths_per_second =
                static_cast<double>(paths - std::min(paths, run.resumed_paths)) / run.seconds;
        });
        run.ending = finished_ ? Ending::finished : ending_;
        run.ranks = ranks_.size();
        run.rank_seconds = reduce_seconds(ranks_, busy_seconds_);
        run.phases = devices_.log().phases;
        run.block_size = devices_.log().shape.block_size;
        run.grid_size = devices_.log().shape.grid_size;
        broadcast(ranks_, result.positions, result.warnings, run.unsaved, run.retries,
                  run.resumed_paths, run.replays, run.seconds, run.paths_per_second,
                  run.rank_seconds.min, run.rank_seconds.max, run.rank_seconds.mean);
        return result;
    }

    const Job& job_;
    Ranks& ranks_;
    DeviceGroup& devices_;
    Stopwatch clock_;
    PreparedWave wave_;
    std::optional<Lead> lead_;
    Tallies padded_;
    double busy_seconds_ = 0;
    bool finished_ = false;
    Ending ending_ = Ending::finished;
};

}  // namespace

BatchResult run_job(const Job& job, Ranks& ranks, DeviceGroup& devices) {
    return Driver(job, ranks, devices).price();
}

RiskResult run_risk(const Job& job, Ranks& ranks, DeviceGroup& devices) {
    return Driver(job, ranks, devices).risk();
}

}  // namespace optmc
