#include "engine/devices/device_group.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "engine/cpu/chunk.hpp"
#include "engine/cuda/gpu.hpp"
#include "engine/devices/reverse_task.hpp"
#include "engine/devices/self_check.hpp"
#include "engine/run/stopwatch.hpp"
#include "optmc/errors.hpp"

namespace optmc {
namespace {

constexpr int most_failures = 3;  // in a row
constexpr std::uint64_t cpu_chunks_per_witness = 1000;
constexpr std::uint64_t golden = 0x9e3779b97f4a7c15;  // 2^64 / the golden ratio

// Chooses a witness. The stride is a large prime, so every chunk is visited before any repeats.
Witness witness_number(std::uint64_t number, const Task& task) {
    constexpr std::uint64_t stride = 2'654'435'761;
    const std::uint64_t step = (number & 0xffffffffU) * stride;
    return {.position = step / task.chunks.size() % task.subjects.size(),
            .chunk = task.chunks.first + step % task.chunks.size()};
}

}  // namespace

DeviceGroup::DeviceGroup(DeviceSetup setup) : setup_(std::move(setup)), cpu_(*setup_.stages) {
    std::vector<Delivery>& deliveries = setup_.workspace->deliveries;
    deliveries.resize(std::max<std::size_t>(1, setup_.gpus.size()));
    for (std::size_t i = 0; i < deliveries.size(); ++i) {
        members_.push_back(
            {.simulator = setup_.gpus.empty() ? &cpu_ : setup_.gpus[i], .delivery = deliveries[i]});
    }
    for (std::size_t i = 0; i < setup_.pipeline.size(); ++i) {
        slots_.push_back({.simulator = setup_.pipeline[i],
                          .delivery = setup_.workspace->pipeline.at(i).delivery});
    }
}

Task DeviceGroup::share_of(const Task& task, std::size_t index) const {
    Task share = task;
    share.chunks = task.chunks.piece(index, members_.size());
    if (members_.size() > 1 || setup_.verify) share.final_ranks = {};
    if (task.streams.generator == Generator::curand_mt19937) {
        share.streams.seed += (static_cast<std::uint64_t>(setup_.rank) << 32 | index) * golden;
    }
    return share;
}

// Every GPU launch has a witness, as the CPU is idle meanwhile. On the CPU backend a witness costs
// time, so it is taken only now and then.
void DeviceGroup::start(Member& member, bool suspect) const {
    member.unchecked_chunks += member.task.chunks.size() * member.task.subjects.size();
    const bool due =
        !setup_.gpus.empty() || suspect || member.unchecked_chunks >= cpu_chunks_per_witness;
    member.task.continues = std::exchange(member.has_worked, true) && member.task.continues;
    member.task.witness.reset();
    if (due && member.task.streams.generator != Generator::curand_mt19937) {
        member.task.witness = witness_number(++setup_.workspace->witnesses, member.task);
        member.unchecked_chunks = 0;
    }
    member.simulator->start(member.task);
}

void DeviceGroup::recompute_witness(Member& member) const {
    if (!member.task.witness) return;
    const cuda::Marker marker("self-check");
    member.expected = cpu::witness_totals(*setup_.stages, member.task, *member.task.witness);
}

std::string DeviceGroup::finish(Member& member) {
    const Task& task = member.task;
    member.simulator->finish(task, member.delivery);
    log_compiling(*member.simulator);
    const bool exact = task.precision == Precision::float64 || setup_.gpus.empty();
    std::string fault = check_accounts(task, member.delivery);
    if (fault.empty() && task.witness) {
        fault = check_witness(task, *task.witness, member.delivery.witness, member.expected, exact);
    }
    if (fault.empty() && setup_.verify) {
        Delivery again;
        cpu_.finish(task, again);
        fault = check_everything(task, member.delivery.tallies, again.tallies, exact);
    }
    return fault;
}

void DeviceGroup::finish_or_redo(Member& member) {
    const bool can_redo = member.task.streams.generator != Generator::curand_mt19937;
    for (int failures = 1;; ++failures) {
        const std::string fault = finish(member);
        if (fault.empty()) return;
        const std::string where = fmt::format("rank {}, {}", setup_.rank, member.simulator->name());
        if (failures == most_failures || !can_redo) {
            throw RunError(fmt::format("self-check failed on {}{}: {}", where,
                                       can_redo ? ", three times in a row" : "", fault));
        }
        log_.retries.push_back(
            fmt::format("self-check failed on {}: {}; that work was redone", where, fault));
        start(member, true);
        recompute_witness(member);
    }
}

Tallies& DeviceGroup::simulate(const Task& task, const std::function<void()>& meanwhile) {
    const cuda::Marker marker("simulation");
    std::vector<Member*> busy;
    for (std::size_t i = 0; i < members_.size(); ++i) {
        members_[i].task = share_of(task, i);
        if (members_[i].task.chunks.size() == 0) continue;
        start(members_[i], false);
        busy.push_back(&members_[i]);
    }
    for (Member* member : busy) recompute_witness(*member);
    meanwhile();
    for (Member* member : busy) finish_or_redo(*member);

    for (Member* member : busy) {
        if (member != busy[0]) busy[0]->delivery.tallies.absorb(member->delivery.tallies);
    }
    log_phases(busy);
    log_.shape = busy[0]->delivery.shape;
    return busy[0]->delivery.tallies;
}

void DeviceGroup::start_in(std::size_t slot, const Task& task) {
    slots_[slot].task = task;
    start(slots_[slot], false);
    recompute_witness(slots_[slot]);
}

Tallies& DeviceGroup::finish_in(std::size_t slot) {
    Member& member = slots_[slot];
    finish_or_redo(member);
    // A task's events also span its wait behind the one before, which must not count twice.
    const double since = std::exchange(since_last_slot_, {}).seconds();
    if (const std::optional<double> events = member.delivery.phases.gpu_events)
        log_.phases.gpu_events = log_.phases.gpu_events.value_or(0) + std::min(*events, since);
    log_.shape = member.delivery.shape;
    return member.delivery.tallies;
}

// The second pass needs no witness: its contributions must add up to the expected shortfall.
void DeviceGroup::attribute(const AttributionTask& task,
                            const std::function<void(const Task&, const Delivery&)>& take) {
    const cuda::Marker marker("attribution");
    const std::uint64_t most =
        members_.size() * (most_scenarios_shared / task.layout.chunk_paths());
    std::vector<AttributionTask> parts(members_.size(), task);
    const auto part_of = [&](const Member* member) -> const AttributionTask& {
        return parts[member - members_.data()];
    };
    for (std::uint64_t first = task.chunks.first; first < task.chunks.end; first += most) {
        const Range chunks{first, std::min(task.chunks.end, first + most)};
        std::vector<Member*> busy;
        for (std::size_t i = 0; i < members_.size(); ++i) {
            parts[i].chunks = chunks.piece(i, members_.size());
            if (parts[i].chunks.size() == 0) continue;
            members_[i].simulator->start_attribution(parts[i]);
            busy.push_back(&members_[i]);
        }
        for (Member* member : busy) {
            member->simulator->finish_attribution(part_of(member), member->delivery);
        }
        log_phases(busy);
        for (Member* member : busy) {
            if (setup_.verify && task.precision == Precision::float64) {
                Delivery again;
                cpu_.finish_attribution(part_of(member), again);
                if (again.shares != member->delivery.shares) {
                    throw RunError(fmt::format(
                        "self-check failed on rank {}, {}: its second pass differs from the CPU's",
                        setup_.rank, member->simulator->name()));
                }
            }
            take(part_of(member), member->delivery);
        }
    }
}

void DeviceGroup::reverse(std::span<const ReverseTask> tasks, std::vector<std::int64_t>& sums,
                          const std::function<void()>& meanwhile) {
    const cuda::Marker marker("reverse pass");
    const Stopwatch stopwatch;
    for (const ReverseTask& task : tasks) {
        for (std::size_t i = 0; i < members_.size(); ++i) {
            if (const auto part = task.piece(i, members_.size()))
                members_[i].simulator->start_reverse(*part);
        }
    }
    meanwhile();
    for (std::size_t first = 0; const ReverseTask& task : tasks) {
        finish_reverse(task, std::span(sums).subspan(first, task.sum_count()));
        first += task.sum_count();
    }
    log_.phases.simulation += stopwatch.seconds();
}

void DeviceGroup::finish_reverse(const ReverseTask& task, std::span<std::int64_t> sums) {
    std::vector<std::int64_t> expected;
    if (setup_.verify) expected.assign(sums.begin(), sums.end());
    for (std::size_t i = 0; i < members_.size(); ++i) {
        if (const auto part = task.piece(i, members_.size()))
            members_[i].simulator->finish_reverse(*part, sums);
        log_compiling(*members_[i].simulator);
    }
    if (!setup_.verify) return;
    cpu_.finish_reverse(task, expected);
    const bool both_overflow = expected.back() != 0 && sums.back() != 0;
    if (!both_overflow && !std::ranges::equal(expected, sums)) {
        throw RunError(fmt::format(
            "self-check failed on rank {}: its reverse pass differs from the CPU's", setup_.rank));
    }
}

template <class ExerciseTask>
std::vector<double> DeviceGroup::run_on_first(
    std::vector<double> (Simulator::*run)(const ExerciseTask&), const ExerciseTask& task) {
    Simulator& simulator = *members_[0].simulator;
    const Stopwatch stopwatch;
    std::vector<double> results = (simulator.*run)(task);
    log_.phases.simulation += stopwatch.seconds();
    log_compiling(simulator);
    if (setup_.verify && results != (cpu_.*run)(task)) {
        throw RunError(
            fmt::format("self-check failed on rank {}, {}: its work for early exercise "
                        "differs from the CPU's",
                        setup_.rank, simulator.name()));
    }
    return results;
}

std::vector<double> DeviceGroup::train(const TrainingTask& task) {
    return run_on_first(&Simulator::train, task);
}

std::vector<double> DeviceGroup::walk_inner(const InnerTask& task) {
    return run_on_first(&Simulator::walk_inner, task);
}

void DeviceGroup::log_compiling(Simulator& simulator) {
    const Compiling compiling = simulator.take_compiling();
    log_.compiling.kernels += compiling.kernels;
    log_.compiling.seconds += compiling.seconds;
}

void DeviceGroup::log_phases(const std::vector<Member*>& busy) {
    Phases slowest;
    for (const Member* member : busy) {
        const Phases& phases = member->delivery.phases;
        if (phases.simulation >= slowest.simulation) slowest = phases;
    }
    log_.phases.simulation += slowest.simulation;
    log_.phases.selection += slowest.selection;
    log_.phases.copies += slowest.copies;
    if (slowest.gpu_events) {
        log_.phases.gpu_events = log_.phases.gpu_events.value_or(0) + *slowest.gpu_events;
    }
}

}  // namespace optmc
