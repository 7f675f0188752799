#include "engine/risk/run_risk.hpp"

#include <algorithm>
#include <cmath>

#include "engine/cpu/scenarios.hpp"
#include "engine/results/digests.hpp"
#include "engine/results/warnings.hpp"
#include "engine/risk/second_pass.hpp"
#include "engine/risk/warnings.hpp"
#include "engine/run/exchange.hpp"
#include "optmc/errors.hpp"

namespace optmc {
namespace {

void add_values(const RiskPlan& plan, RiskResult& result) {
    result.position_values.reserve(plan.entries.size());
    for (const RiskPlan::Entry& entry : plan.entries) {
        result.position_values.push_back(entry.size * plan.first_leg(entry.contract).today + 0.0);
        const TabledContract* const tabled = plan.tabled_as(entry.contract);
        result.revaluations.push_back(tabled != nullptr ? tabled->revaluation
                                                        : Revaluation::formula);
    }
    for (const Leg& leg : plan.legs) result.value += leg.size * leg.today * plan.unit;
}

// Adds an equal part of an amount to each of a contract's underlyings.
void share_among_underlyings(const RiskPlan& plan, std::uint32_t contract, double amount,
                             std::vector<double>& by_underlying) {
    const std::span<const int> rows = plan.spot_rows(contract);
    for (const int row : rows)
        by_underlying[plan.factors().underlying_in(row)] +=
            amount / static_cast<double>(rows.size());
}

void add_contributions(const RiskPlan& plan, Precision precision, const std::vector<double>& means,
                       RiskTail& tail) {
    tail.contributions.reserve(plan.entries.size());
    for (const RiskPlan::Entry& entry : plan.entries) {
        tail.contributions.push_back(entry.size * means[entry.contract] + 0.0);
    }
    tail.underlying_contributions.resize(plan.factors().underlyings.size());
    double total = 0;
    for (std::uint32_t contract = 0; contract < means.size(); ++contract) {
        const Leg& leg = plan.first_leg(contract);
        const double share = leg.size * means[contract] * plan.unit;
        share_among_underlyings(plan, contract, share, tail.underlying_contributions);
        total += share;
    }
    const double rounding = precision == Precision::float32 ? 0x1p-16 : 0x1p-30;
    if (!(std::abs(total - tail.es) <= rounding * plan.unit)) {
        throw RunError(
            "self-check failed: the contributions do not add up to the expected shortfall");
    }
}

// Gives at most a group of scenarios their losses by underlying. What an exchange rate adds to a
// contract's loss is its pair's doing.
void add_losses(const cpu::Stages& stages, const RiskPlan& plan,
                std::span<const ScenarioMoves> moved, std::span<Scenario> scenarios) {
    const RiskView view = plan.view();
    cpu::AlignedVector<double> moves(plan.moves().rows() * group_paths);
    for (std::size_t i = 0; i < moved.size(); ++i) {
        for (int row = 0; row < view.rows; ++row)
            moves[row * group_paths + i] = moved[i].moves[row];
        scenarios[i].losses.resize(plan.factors().underlyings.size());
    }
    alignas(64) std::array<double, group_paths> losses{};
    for (std::uint32_t contract = 0; contract < view.contract_count; ++contract) {
        stages.doubles.contract_losses(view, contract, moves.data(), static_cast<int>(moved.size()),
                                       losses.data());
        const Leg& leg = plan.first_leg(contract);
        for (std::size_t i = 0; i < moved.size(); ++i) {
            double by_pair = 0;
            if (leg.pair_row >= 0) {
                by_pair = (leg.today - losses[i]) *
                          (exp2(-leg.pair_sign * moved[i].moves[leg.pair_row]) - 1);
                scenarios[i].losses[plan.factors().underlying_in(leg.pair_row)] +=
                    leg.size * plan.unit * by_pair;
            }
            share_among_underlyings(plan, contract, leg.size * plan.unit * (losses[i] - by_pair),
                                    scenarios[i].losses);
        }
    }
}

Scenario describe(const RiskPlan& plan, const RankedScenario& ranked,
                  const std::vector<double>& moves) {
    Scenario scenario{.number = ranked.number, .loss = ranked.loss * plan.unit + 0.0};
    const std::vector<UnderlyingRows>& all = plan.factors().rows;
    const bool vols_move =
        std::ranges::any_of(all, [](const UnderlyingRows& rows) { return rows.vol >= 0; });
    for (const UnderlyingRows& rows : all) {
        scenario.moves.push_back(exp2(moves[rows.spot]) - 1);
        if (vols_move) scenario.vol_moves.push_back(rows.vol < 0 ? 0 : exp2(moves[rows.vol]) - 1);
    }
    return scenario;
}

RiskResult first_pass_result(const RiskPlan& plan, const BatchResult& first_pass) {
    const Valuation& losses = first_pass.positions[0];
    RiskResult result{.underlyings = plan.factors().underlyings,
                      .paths = losses.paths,
                      .loss = losses.payoff,
                      .digest = losses.digest,
                      .run = first_pass.run};
    add_warnings(result, losses.diagnostics);
    add_warnings(result, first_pass.diagnostics);
    add_warnings(result, warnings_of(plan));
    add_values(plan, result);
    for (const Tail& tail : losses.tails) result.tails.push_back({tail});
    for (const Valuation& group : std::span{first_pass.positions}.subspan(1))
        result.group_tails.push_back(group.complete ? group.tails : std::vector<Tail>{});
    return result;
}

}  // namespace

const Problem& RiskRun::prepare(Arithmetic arithmetic) {
    std::optional<RiskPlan> plan;
    all_or_none(revaluer_.ranks(), [&] {
        validate_risk(book_.size(), request_, settings_);
        plan.emplace(book_, request_, arithmetic,
                     std::bind_front(&cpu::Threads::for_each_slow, revaluer_.threads()));
    });
    const Stopwatch filling;
    tables_.fill(plan.value());
    table_seconds_ = filling.seconds();
    all_or_none(revaluer_.ranks(), [&] { problem_.emplace(std::move(*plan), request_); });
    return problem_.value();
}

RiskResult RiskRun::play(const Job& job, Checkpoint& checkpoint, Ranks& ranks,
                         DeviceGroup& devices) {
    const RiskProblem& problem = problem_.value();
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
            worst_.push_back({ranked.number, cpu::moves_in_scenario(*devices.setup().stages, task,
                                                                    ranked.number)});
            result.worst.push_back(describe(plan, ranked, worst_.back().moves));
        }
        for (std::size_t first = 0; first < worst_.size(); first += group_paths) {
            const std::size_t count = std::min<std::size_t>(worst_.size() - first, group_paths);
            add_losses(*devices.setup().stages, plan, std::span{worst_}.subspan(first, count),
                       std::span{result.worst}.subspan(first, count));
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

void RiskRun::check_tables(RiskResult& result) {
    const Stopwatch checking;
    if (!worst_.empty()) result.table_error = tables_.error_in(problem_.value().plan(), worst_);
    if (!worst_.empty() && !result.table_error) {
        add_warning(result, Diagnostic{.code = "table-error",
                                       .message = "the run was stopped before its tables had been "
                                                  "checked, so their error is unknown"});
    }
    add_warning(result, large_table_error(result));
    for (const Diagnostic& warning : revaluer_.warnings()) {
        if (std::ranges::count(result.warnings, warning.message.text) == 0)
            add_warning(result, warning);
    }
    result.run.seconds += table_seconds_ + checking.seconds();
    broadcast(revaluer_.ranks(), result.run.seconds);
}

}  // namespace optmc
