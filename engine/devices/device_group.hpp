// One rank's devices: splits a task among them, checks their results, and redoes work that fails.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "engine/cpu/cpu_simulator.hpp"
#include "engine/run/prepared_wave.hpp"
#include "engine/run/stopwatch.hpp"

namespace optmc {

inline constexpr std::size_t pipeline_slots = 4;

// Memory reused from job to job. For a large book, allocating it costs more than the GPU's work.
struct Workspace {
    struct Slot {
        PreparedMemory prepared_wave;
        Delivery delivery;
    };

    PreparedMemory prepared_wave;
    std::vector<Delivery> deliveries;
    std::array<Slot, pipeline_slots> pipeline{};
    // Witnesses chosen so far. The count runs on across jobs, so that a stale result cannot pass.
    std::uint64_t witnesses = 0;
};

struct DeviceSetup {
    std::vector<Simulator*> gpus;  // empty if the CPU does the work
    bool has_lone_gpu = false;     // whether one GPU does all the job's work, unverified
    // For a large book, that GPU again for each slot of a Pipeline, with a stream for each.
    std::vector<Simulator*> pipeline{};
    const cpu::Stages* stages = nullptr;
    cpu::Threads threads{};
    int rank = 0;
    double speed = 0;         // a guess, in one-step paths a second
    std::uint64_t width = 1;  // the chunks that they can work on at once, each at full speed
    bool verify = false;
    Workspace* workspace = nullptr;
};

// What the devices have done in the rounds so far.
struct DeviceLog {
    Phases phases;
    LaunchShape shape;
    Compiling compiling;
    std::vector<std::string> retries;  // one message for each failed check
};

class DeviceGroup {
public:
    explicit DeviceGroup(DeviceSetup setup);

    // Simulates a task that is not empty, and returns tallies that are valid until the next call.
    // Calls `meanwhile` once the GPUs are busy. Throws RunError if a device keeps failing.
    Tallies& simulate(const Task& task, const std::function<void()>& meanwhile);

    // The two halves of `simulate`, in one slot of a pipeline.
    void start_in(std::size_t slot, const Task& task);
    Tallies& finish_in(std::size_t slot);

    // Runs the second pass, and calls take(part, delivery) for each part of the task, in order.
    // Throws RunError if `verify` finds a fault.
    void attribute(const AttributionTask& task,
                   const std::function<void(const Task&, const Delivery&)>& take);

    // Runs an item's reverse passes, and adds to their sums, which follow each other. Calls
    // `meanwhile`, which may make room for them, once the GPUs are busy. Throws RunError if
    // `verify` finds a fault.
    void reverse(std::span<const ReverseTask> tasks, std::vector<std::int64_t>& sums,
                 const std::function<void()>& meanwhile);

    // As in Simulator, on the first device. They throw RunError if `verify` finds a fault.
    std::vector<double> train(const TrainingTask& task);
    std::vector<double> walk_inner(const InnerTask& task);

    [[nodiscard]] const DeviceSetup& setup() const { return setup_; }
    [[nodiscard]] DeviceLog& log() { return log_; }

private:
    struct Member {
        Simulator* simulator;
        Delivery& delivery;
        Task task{};
        ChunkTotals expected{};
        std::uint64_t unchecked_chunks = 0;
        bool has_worked = false;
    };

    [[nodiscard]] Task share_of(const Task& task, std::size_t index) const;
    void start(Member& member, bool suspect) const;
    void recompute_witness(Member& member) const;
    std::string finish(Member& member);
    void finish_or_redo(Member& member);
    template <class ExerciseTask>
    std::vector<double> run_on_first(std::vector<double> (Simulator::*run)(const ExerciseTask&),
                                     const ExerciseTask& task);
    void finish_reverse(const ReverseTask& task, std::span<std::int64_t> sums);
    void log_compiling(Simulator& simulator);
    void log_phases(const std::vector<Member*>& busy);

    DeviceSetup setup_;
    cpu::CpuSimulator cpu_;
    std::vector<Member> members_;
    std::vector<Member> slots_;
    Stopwatch since_last_slot_;
    DeviceLog log_;
};

}  // namespace optmc
