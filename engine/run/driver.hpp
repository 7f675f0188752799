// Runs a job in rounds, on all ranks together.
//
// In a round, rank 0 writes an order, every rank simulates its share, and the tallies are reduced.
// Rank 0 then adds them to its totals, saves a checkpoint and reports progress. So the work done is
// always a prefix of the chunks.
#pragma once

#include <functional>
#include <optional>

#include "engine/checkpoint/checkpoint.hpp"
#include "engine/devices/device_group.hpp"
#include "engine/devices/interruption.hpp"
#include "engine/run/pipeline.hpp"
#include "engine/run/schedule.hpp"
#include "engine/run/stopwatch.hpp"
#include "optmc/ranks.hpp"

namespace optmc {

// A further pass over a job's paths, which the driver runs in rounds like those of the first.
class Pass {
public:
    Pass() = default;
    Pass(const Pass&) = delete;
    Pass& operator=(const Pass&) = delete;
    virtual ~Pass() = default;

    [[nodiscard]] virtual bool finished() const = 0;
    [[nodiscard]] virtual double share_done() const { return 0; }  // see Driver::expect_passes

    // Runs a round of about this many seconds, and returns how long this rank worked. `balance` is
    // null except on rank 0.
    virtual double play_round(LoadBalance* balance, double seconds) = 0;
};

// Every rank must call simulate, play and conclude together: they are collective.
class Driver {
public:
    Driver(const Job& job, Checkpoint& checkpoint, Ranks& ranks, DeviceGroup& devices);

    // Says that passes which the schedule does not count will take so many times the first's time.
    void expect_passes(double cost) { later_cost_ = cost; }

    // These run the first pass and a further one. Each returns false if the run was stopped early.
    // `cost` is the pass's part of what was expected.
    // Calls any `meanwhile` in each round, once the GPUs are busy.
    bool simulate(const std::function<void()>& meanwhile = {});
    bool play(Pass& pass, double cost = 0);

    // Saves the checkpoint and gives every rank the results. The caller fills in the hardware.
    BatchResult conclude();

    // Returns null except on rank 0.
    [[nodiscard]] RunState* state() { return coordinator_ ? &schedule().state() : nullptr; }

    // One item's task, with no chunks set, and its constants. They are valid until another is
    // loaded.
    Task task_for(std::uint32_t item);
    const Prepared& prepared(std::uint32_t item);

private:
    // What only rank 0 keeps.
    struct Coordinator {
        Coordinator(const Job& job, PreparedWave& wave, cpu::Threads threads, RunState state,
                    bool has_lone_gpu, LoadBalance first_guess);

        Schedule schedule;
        LoadBalance balance;
        Progress at_start;
    };

    Schedule& schedule() { return coordinator_.value().schedule; }
    LoadBalance& balance() { return coordinator_.value().balance; }

    void play_rounds(const std::function<void()>& play_one);
    void allow_interruption(Task& task);
    bool stops_within_round();
    [[nodiscard]] double seconds_to_limit() const;
    [[nodiscard]] double next_round_seconds() const;
    void play_round(const std::function<void()>& meanwhile);
    bool play_round(Pipeline& pipeline);
    Tallies& simulate_share(const Order& order, const std::function<void()>& also);
    void absorb(const Order& order, Tallies& tallies, const std::vector<double>& seconds);
    void note_advance();
    Progress progress();
    bool agreed_to_stop();

    const Job& job_;
    Checkpoint& checkpoint_;
    Ranks& ranks_;
    DeviceGroup& devices_;
    Stopwatch clock_;
    PreparedWave wave_;
    std::optional<Coordinator> coordinator_;
    Tallies padded_;
    Progress reported_;  // after the last round
    Interruption interruption_{[this] { return stops_within_round(); }};
    double busy_seconds_ = 0;
    std::optional<double> trip_seconds_;  // the quickest from rank 0 to all the others and back
    double later_cost_ = 0;
    double later_done_ = 0;  // of that cost
    bool finished_ = false;
    Ending ending_ = Ending::finished;
};

}  // namespace optmc
