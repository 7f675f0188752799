#include "engine/cpu/cpu_simulator.hpp"

#include <algorithm>
#include <atomic>
#include <mutex>

#include "engine/cpu/chunk.hpp"
#include "engine/cpu/exercise.hpp"
#include "engine/cpu/reverse.hpp"
#include "engine/cpu/scenarios.hpp"
#include "engine/run/stopwatch.hpp"

namespace optmc::cpu {

void CpuSimulator::finish(const Task& task, Delivery& delivery) {
    const Stopwatch stopwatch;
    const std::size_t positions = task.subjects.size();
    const std::size_t channels = task.tallied_channels();
    const std::uint64_t passes = (positions + positions_per_pass - 1) / positions_per_pass;
    const std::uint64_t items = passes * task.chunks.size();
    delivery.tallies.reset(positions, channels, task.levels);
    delivery.chunk_checksum = 0;
    delivery.witness = {};
    delivery.shape = {};

    std::atomic<std::uint64_t> next_item = 0;
    std::mutex handing_in;
    task.threads.together(items, [&] {
        // A thread tallies one pass's positions at a time, so its memory stays in the cache.
        Delivery own;
        std::uint64_t item = next_item++;
        while (item < items) {
            const std::uint64_t pass = item / task.chunks.size();
            const std::size_t first = pass * positions_per_pass;
            const Task part = task.part({first, std::min(positions, first + positions_per_pass)});
            own.tallies.reset(part.subjects.size(), channels, task.levels);
            own.chunk_checksum = 0;
            bool witnessed = false;
            for (; item / task.chunks.size() == pass; item = next_item++) {
                const std::uint64_t chunk = task.chunks.first + item % task.chunks.size();
                simulate_chunk(stages_, part, chunk, own);
                witnessed = witnessed || (part.witness && part.witness->chunk == chunk);
            }
            const std::lock_guard lock(handing_in);
            delivery.tallies.absorb(own.tallies, first);
            delivery.chunk_checksum += own.chunk_checksum;
            if (witnessed) delivery.witness = own.witness;
        }
    });
    delivery.phases = {.simulation = stopwatch.seconds()};
}

void CpuSimulator::finish_attribution(const AttributionTask& task, Delivery& delivery) {
    const Stopwatch stopwatch;
    find_shares(stages_, task, delivery.shares);
    delivery.phases = {.simulation = stopwatch.seconds()};
}

void CpuSimulator::finish_reverse(const ReverseTask& task, std::span<std::int64_t> sums) {
    run_reverse(stages_, task, sums);
}

std::vector<double> CpuSimulator::train(const TrainingTask& task) {
    return run_training(stages_, task);
}

std::vector<double> CpuSimulator::walk_inner(const InnerTask& task) {
    return sum_inner_paths(stages_, task);
}

}  // namespace optmc::cpu
