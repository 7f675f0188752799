#include "engine/sensitivities/reverse_item.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>

#include "engine/cpu/probe.hpp"
#include "engine/problems/trades_problem.hpp"
#include "engine/results/warnings.hpp"

namespace optmc {
namespace {

constexpr std::uint64_t most_reversed_paths = std::uint64_t{1} << 36;  // more would need wider sums
constexpr std::uint64_t least_paths_by_group = 4 * adjoint::batches * group_paths;
constexpr std::int64_t most_tape = 1 << 21;  // values, which is 1 GiB for a group
constexpr std::size_t most_sums = 1 << 27;   // 1 GiB too

// A batch holds whole antithetic pairs, or one of Sobol's scrambles.
Batching batching_of(const Job& job, std::uint64_t paths) {
    paths = std::min(paths, most_reversed_paths);
    if (paths >= least_paths_by_group && !job.is_sobol()) return {paths, group_paths};
    return {paths, 1, job.settings.antithetic, job.is_sobol()};
}

ReverseTools tools_of(const Job& job, const DeviceSetup& setup) {
    return {.programs = job.problem.trades()->programs(),
            .probe = std::bind_front(cpu::probe_outcomes, std::cref(*setup.stages)),
            .pilot = std::bind_front(cpu::probe_tallies, std::cref(*setup.stages)),
            .for_each = std::bind_front(&cpu::Threads::for_each_slow, setup.threads)};
}

}  // namespace

ReverseItem::ReverseItem(const Job& job, const DeviceSetup& setup, const PendingItem& pending,
                         const TradePlan* plan, int coarseness)
    : job_(job),
      pending_(pending),
      shape_(job.problem.shape(pending.item)),
      request_{.batching = batching_of(job, pending.paths),
               .largest_outcome = pending.size,
               .coarseness = coarseness,
               .with_greeks = job.problem.trades()->takes_greeks_in_reverse(pending.item)},
      reverse_(job.problem.trades()->trade(pending.item), job.problem.trades()->market(),
               job.problem.trades()->resolved(pending.item),
               plan != nullptr ? *plan : TradePlan{.unit = unit_for(pending.size)}, request_,
               tools_of(job, setup)) {
    const ResolvedTrade& trade = reverse_.trade();
    shape_.steps = static_cast<int>(steps_in(trade.timeline));
    shape_.normals = trade.asset_count() * trade.asset_normals();
    shape_.walks = 1;
    const Settings& settings = job.settings;
    if (job.is_sobol()) {
        sobol_ = sobol_dimensions(shape_.steps, shape_.normals, settings.seed,
                                  uneven_steps_in(trade.timeline));
    }
    for (const adjoint::ReverseProgram& pass : reverse_.passes()) {
        std::vector<Subject>& subjects = subjects_.emplace_back();
        for (const PathProgram& path : pass.paths) {
            subjects.push_back({.recipe = Programmed{{.antithetic = settings.antithetic}},
                                .path = &path,
                                .grid = {}});
        }
        const Task paths{.subjects = subjects,
                         .sobol = sobol_,
                         .streams = {.generator = settings.generator, .seed = settings.seed},
                         .layout = {.draws = shape_.draws(), .paths = request_.batching.paths},
                         .step_normals = shape_.normals,
                         .shape = {settings.block_size, settings.grid_size},
                         .threads = setup.threads};
        tasks_.push_back({paths, pass.slots, request_.batching.run == 1, pass.tape,
                          static_cast<int>(tasks_.size())});
    }
}

double ReverseItem::chunk_cost() const {
    Shape programmed = shape_;
    programmed.programmed = true;
    const std::size_t variants = tasks_.size() > 1 ? tasks_[1].subjects.size() : 0;
    return layout().chunk_paths() * job_.path_cost(programmed, 1) *
           (reverse_cost + static_cast<double>(variants));
}

std::size_t ReverseItem::sum_count() const {
    std::size_t count = 0;
    for (const ReverseTask& task : tasks_) count += task.sum_count();
    return count;
}

std::optional<Diagnostic> ReverseItem::refusal() const {
    if (tasks_[0].tape <= most_tape && sum_count() <= most_sums) return std::nullopt;
    return left_out(fmt::format(
        "there are no sensitivities, as the reverse pass over {} steps of {} normal(s) would take "
        "over 1 GiB: use fewer dates, substeps or underlyings",
        shape_.steps, shape_.normals));
}

void ReverseItem::run(DeviceGroup& devices, Range chunks, std::vector<std::int64_t>& sums,
                      bool are_stale) {
    for (ReverseTask& task : tasks_) task.chunks = chunks;
    devices.reverse(tasks_, sums, [&] {
        if (are_stale) sums.assign(sum_count(), 0);
        if (job_.settings.sensitivities) reverse_.prepare_chain();
    });
}

bool ReverseItem::overflows(PassSums sums) const {
    std::atomic<bool> found = false;
    for (const ReverseTask& task : tasks_) {
        task.threads.for_each_slow(task.subjects.size() * adjoint::batches, [&](std::size_t row) {
            std::uint64_t excess = 0;
            for (const std::int64_t sum : sums.subspan(row * task.slots, task.slots))
                excess |= (static_cast<std::uint64_t>(sum) + largest_sum) / (2 * largest_sum);
            if (excess != 0) found = true;
        });
        if (sums[task.sum_count() - 1] != 0) found = true;
        sums = sums.subspan(task.sum_count());
    }
    return found;
}

void ReverseItem::complete(PassSums sums, Valuation& result) {
    if (request_.with_greeks)
        result.greeks = reverse_.greeks(sums, sums.subspan(tasks_[0].sum_count()));
    if (!job_.settings.sensitivities) return;
    FoundSensitivities found = reverse_.sensitivities(sums, result.payoff.max > result.payoff.min);
    result.sensitivities = std::move(found.rows);
    add_warnings(result, found.warnings);
}

}  // namespace optmc
