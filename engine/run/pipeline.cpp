#include "engine/run/pipeline.hpp"

#include <algorithm>
#include <utility>

#include "engine/run/stopwatch.hpp"

namespace optmc {

Pipeline::Pipeline(const Job& job, DeviceGroup& devices)
    : job_(job), devices_(devices), final_ranks_(job.final_ranks()) {
    const DeviceSetup& setup = devices.setup();
    for (std::size_t slot = 0; slot < setup.pipeline.size(); ++slot)
        slots_.emplace_back(job, setup.threads, setup.workspace->pipeline.at(slot).prepared_wave);
}

bool Pipeline::play_round(Schedule& schedule, const LoadBalance& balance, double seconds) {
    const Stopwatch clock;
    const double budget = balance.budget(seconds) / static_cast<double>(slots_.size());
    std::vector<std::uint32_t> members = schedule.take_short_wave(budget);
    if (members.empty()) return false;
    start(0, std::move(members));
    GrowingResults results = schedule.grow_results(devices_.setup().threads);

    std::size_t finished = 0;
    const auto finish_oldest = [&] {
        const std::size_t slot = finished++ % slots_.size();
        Wave& wave = slots_[slot].wave;
        schedule.absorb(wave, {0, wave.layout().chunks()}, devices_.finish_in(slot),
                        results.first(std::ranges::max(wave.state().members) + 1));
    };
    std::size_t started = 1;
    for (; clock.seconds() < seconds; ++started) {
        members = schedule.take_short_wave(budget);
        if (members.empty()) break;
        if (started - finished == slots_.size()) finish_oldest();
        start(started % slots_.size(), std::move(members));
    }
    while (finished < started) finish_oldest();
    return true;
}

void Pipeline::start(std::size_t slot, std::vector<std::uint32_t> members) {
    auto& [prepared, state, wave] = slots_[slot];
    wave.begin(std::move(members), 0);
    Task task = prepared.task();
    task.chunks = wave.plan(task.layout.chunks());
    task.brackets = state.brackets;
    task.levels = job_.levels.size();
    task.capacity = wave.capacity(task.chunks);
    task.final_ranks = final_ranks_;
    devices_.start_in(slot, task);
}

}  // namespace optmc
