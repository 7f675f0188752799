// Keeps a lone GPU busy on a large book. It has several waves at a time, and the host prepares the
// next and values the last meanwhile. A launch finishes a wave, so none is left for a checkpoint.
#pragma once

#include <deque>
#include <vector>

#include "engine/devices/device_group.hpp"
#include "engine/run/schedule.hpp"

namespace optmc {

class Pipeline {
public:
    Pipeline(const Job& job, DeviceGroup& devices);

    // Runs waves for about this many seconds. Returns false if the schedule's next is not for it.
    bool play_round(Schedule& schedule, const LoadBalance& balance, double seconds);

private:
    struct Slot {
        Slot(const Job& job, cpu::Threads threads, PreparedMemory& memory)
            : prepared(job, threads, memory), wave(job, prepared, threads, state, true) {}

        PreparedWave prepared;
        WaveState state;
        Wave wave;
    };

    void start(std::size_t slot, std::vector<std::uint32_t> members);

    const Job& job_;
    DeviceGroup& devices_;
    std::vector<QuantileRanks> final_ranks_;
    std::deque<Slot> slots_;
};

}  // namespace optmc
