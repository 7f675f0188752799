// One rank's devices: shares a task among them, checks what each delivers, and has it redone.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "engine/cpu/cpu_simulator.hpp"
#include "engine/run/prepared_wave.hpp"

namespace optmc {

// What outlasts a job. Fresh memory would cost a large book more than its simulation on a GPU.
struct Workspace {
    PreparedMemory prepared_wave;
    std::vector<Delivery> deliveries;
    std::uint64_t witnesses = 0;  // chosen so far: a stale answer must not fit the next job either
};

struct DeviceSetup {
    std::vector<Simulator*> gpus;  // none: the CPU does the work
    const cpu::Stages* stages = nullptr;
    cpu::Threads threads{};
    int rank = 0;
    double speed = 0;  // a guess, in one-step paths a second
    bool verify = false;
    Workspace* workspace = nullptr;
};

// Of the rounds so far.
struct DeviceLog {
    Phases phases;
    LaunchShape shape;
    std::vector<std::string> retries;  // what went wrong, once for each
};

class DeviceGroup {
public:
    explicit DeviceGroup(DeviceSetup setup);

    // For a task with some work in it; the tallies are good until the next call.
    // Throws RunError when a device keeps failing.
    // Calls `meanwhile` once the GPUs are busy.
    Tallies& simulate(const Task& task, const std::function<void()>& meanwhile);

    // Calls take(part, delivery) for each part of the task, in order.
    // Throws RunError when `verify` finds a fault.
    void attribute(const AttributionTask& task,
                   const std::function<void(const Task&, const Delivery&)>& take);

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
    void log_phases(const std::vector<Member*>& busy);

    DeviceSetup setup_;
    cpu::CpuSimulator cpu_;
    std::vector<Member> members_;
    DeviceLog log_;
};

}  // namespace optmc
