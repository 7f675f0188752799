#include "engine/risk/run_risk.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "engine/cpu/scenarios.hpp"
#include "engine/results/digests.hpp"
#include "engine/results/warnings.hpp"
#include "engine/risk/second_pass.hpp"
#include "engine/run/exchange.hpp"
#include "optmc/errors.hpp"

namespace optmc {
namespace {

void add_values(const RiskPlan& plan, RiskResult& result) {
    result.position_values.reserve(plan.entries.size());
    for (const RiskPlan::Entry& entry : plan.entries) {
        result.position_values.push_back(entry.size * plan.first_leg(entry.contract).today + 0.0);
    }
    for (const Leg& leg : plan.legs) result.value += leg.size * leg.today * plan.unit;
}

void add_contributions(const RiskPlan& plan, Precision precision, const std::vector<double>& means,
                       RiskTail& tail) {
    tail.contributions.reserve(plan.entries.size());
    for (const RiskPlan::Entry& entry : plan.entries) {
        tail.contributions.push_back(entry.size * means[entry.contract] + 0.0);
    }
    tail.underlying_contributions.resize(plan.names.size());
    double total = 0;
    for (std::size_t contract = 0; contract < means.size(); ++contract) {
        const Leg& leg = plan.first_leg(contract);
        const double share = leg.size * means[contract] * plan.unit;
        tail.underlying_contributions[plan.moves.row(leg.row).name] += share;
        total += share;
    }
    const double rounding = precision == Precision::float32 ? 0x1p-16 : 0x1p-30;
    if (!(std::abs(total - tail.es) <= rounding * plan.unit)) {
        throw RunError(
            "self-check failed: the contributions do not add up to the expected shortfall");
    }
}

std::optional<Diagnostic> still_underlyings(const RiskPlan& plan) {
    const auto is_still = [](const Moves::Row& one) { return one.deviation == 0; };
    const auto first = std::ranges::find_if(plan.moves.underlyings, is_still);
    if (first == plan.moves.underlyings.end()) return std::nullopt;
    return Diagnostic{
        .code = "zero-vol",
        .message = fmt::format(
            "the moves of {} underlying(s), such as '{}', have a vol of 0: check "
            "that 0 does not stand for a missing value",
            std::ranges::count_if(plan.moves.underlyings, is_still), plan.names[first->name])};
}

std::optional<Diagnostic> rounded_expiries(const RiskPlan& plan) {
    if (plan.expiry_grain == 0) return std::nullopt;
    return Diagnostic{
        .code = "assumed",
        .field = "maturity",
        .message = fmt::format("the options that expire within the horizon have too many different "
                               "expiries, so each settles up to {:.2g} trading days late",
                               plan.expiry_grain * plan.horizon_days)};
}

Scenario describe(const cpu::Stages& stages, const Task& task, const RankedScenario& ranked) {
    const RiskPlan& plan = task.plan();
    Scenario scenario{.number = ranked.number,
                      .loss = ranked.loss * plan.unit + 0.0,
                      .moves = std::vector<double>(plan.names.size())};
    const std::vector<double> moves = cpu::moves_in_scenario(stages, task, ranked.number);
    for (std::size_t i = 0; i < plan.names.size(); ++i) {
        scenario.moves[plan.moves.underlyings[i].name] = exp2(moves[i]) - 1;
    }
    return scenario;
}

RiskResult first_pass_result(const RiskPlan& plan, const BatchResult& first_pass) {
    const Valuation& losses = first_pass.positions[0];
    RiskResult result{.underlyings = plan.names,
                      .paths = losses.paths,
                      .loss = losses.payoff,
                      .digest = losses.digest,
                      .run = first_pass.run};
    add_warnings(result, losses.diagnostics);
    add_warnings(result, first_pass.diagnostics);
    add_warning(result, still_underlyings(plan));
    add_warning(result, rounded_expiries(plan));
    add_values(plan, result);
    for (const Tail& tail : losses.tails) result.tails.push_back({tail});
    return result;
}

}  // namespace

RiskResult run_risk(const RiskProblem& problem, const Job& job, Checkpoint& checkpoint,
                    Ranks& ranks, DeviceGroup& devices) {
    Driver driver(job, checkpoint, ranks, devices);
    std::optional<Attribution> attribution;
    if (driver.simulate()) {
        RunState* state = driver.state();
        SecondPass pass(problem, job, ranks, devices, driver.task_for(0), state);
        if (driver.play(pass) && state != nullptr) attribution = state->attribution;
    }
    broadcast(ranks, attribution);
    const BatchResult first_pass = driver.conclude();

    const RiskPlan& plan = problem.plan();
    RiskResult result = first_pass_result(plan, first_pass);
    result.complete = attribution.has_value();
    if (attribution) {
        const Cuts cuts = cuts_of(plan, first_pass.positions[0]);
        for (std::size_t i = 0; i < result.tails.size(); ++i) {
            const double scenarios = job.levels[i].tail_share() * static_cast<double>(result.paths);
            RiskTail& tail = result.tails[i];
            add_contributions(plan, job.settings.precision,
                              attribution->tail_means(cuts, tail.var / plan.unit, scenarios), tail);
        }
        const Task task = driver.task_for(0);
        for (const RankedScenario& ranked : attribution->worst) {
            result.worst.push_back(describe(*devices.setup().stages, task, ranked));
        }
    } else {
        add_warning(
            result,
            Diagnostic{.code = "no-contributions",
                       .message = "the run stopped before its second pass over the scenarios "
                                  "was done, so it has no contributions and no worst scenarios"});
    }
    result.full_digest = full_digest_of(result, plan);
    return result;
}

}  // namespace optmc
