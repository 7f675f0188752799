#include "engine/risk/risk_result.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "engine/cpu/scenarios.hpp"
#include "optmc/errors.hpp"

namespace optmc {
namespace {

void add_values(const RiskPlan& book, RiskResult& result) {
    result.position_values.reserve(book.entries.size());
    for (const RiskPlan::Entry& entry : book.entries) {
        result.position_values.push_back(entry.size * book.first_leg(entry.contract).today + 0.0);
    }
    for (const Leg& leg : book.legs) result.value += leg.size * leg.today * book.unit;
}

void add_contributions(const Job& job, const std::vector<double>& means, RiskTail& tail) {
    const RiskPlan& book = *job.book;
    tail.contributions.reserve(book.entries.size());
    for (const RiskPlan::Entry& entry : book.entries) {
        tail.contributions.push_back(entry.size * means[entry.contract] + 0.0);
    }
    tail.underlying_contributions.resize(book.names.size());
    double total = 0;
    for (std::size_t contract = 0; contract < means.size(); ++contract) {
        const Leg& leg = book.first_leg(contract);
        const double share = leg.size * means[contract] * book.unit;
        tail.underlying_contributions[book.moves.underlyings[leg.underlying].name] += share;
        total += share;
    }
    const double rounding = job.settings.precision == Precision::float32 ? 0x1p-16 : 0x1p-30;
    if (!(std::abs(total - tail.es) <= rounding * book.unit)) {
        throw RunError(
            "self-check failed: the contributions do not add up to the expected shortfall");
    }
}

void warn_of_still_underlyings(const RiskPlan& book, std::vector<std::string>& warnings) {
    const auto is_still = [](const Moves::Underlying& one) { return one.deviation == 0; };
    const auto first = std::ranges::find_if(book.moves.underlyings, is_still);
    if (first == book.moves.underlyings.end()) return;
    warnings.push_back(fmt::format(
        "the moves of {} underlying(s), such as '{}', have a vol of 0: check that 0 does not stand "
        "for a missing value",
        std::ranges::count_if(book.moves.underlyings, is_still), book.names[first->name]));
}

Scenario describe(const cpu::Stages& stages, const Task& task, const RankedScenario& ranked) {
    const RiskPlan& book = *task.book;
    Scenario scenario{.number = ranked.number,
                      .loss = ranked.loss * book.unit + 0.0,
                      .moves = std::vector<double>(book.names.size())};
    const std::vector<double> moves = cpu::moves_in_scenario(stages, task, ranked.number);
    for (std::size_t i = 0; i < book.names.size(); ++i) {
        scenario.moves[book.moves.underlyings[i].name] = exp2(moves[i]) - 1;
    }
    return scenario;
}

}  // namespace

RiskResult risk_result(const Job& job, const cpu::Stages& stages, const Task& task,
                       BatchResult first_pass, const std::optional<Attribution>& attribution) {
    const RiskPlan& book = *job.book;
    const Valuation& losses = first_pass.positions[0];
    RiskResult result{.underlyings = book.names,
                      .paths = losses.paths,
                      .complete = attribution.has_value(),
                      .loss = losses.payoff,
                      .digest = losses.digest,
                      .warnings = losses.warnings,
                      .run = std::move(first_pass.run)};
    result.warnings.insert(result.warnings.end(), first_pass.warnings.begin(),
                           first_pass.warnings.end());
    warn_of_still_underlyings(book, result.warnings);
    add_values(book, result);
    for (const Tail& tail : losses.tails) result.tails.push_back({tail});
    if (!attribution) {
        result.warnings.emplace_back(
            "the run stopped before its second pass over the scenarios was done, so it has no "
            "contributions and no worst scenarios");
        return result;
    }

    const Cuts cuts = cuts_of(job, losses);
    for (std::size_t i = 0; i < result.tails.size(); ++i) {
        const double scenarios = job.levels[i].tail_share() * static_cast<double>(result.paths);
        RiskTail& tail = result.tails[i];
        add_contributions(job, attribution->tail_means(cuts, tail.var / book.unit, scenarios),
                          tail);
    }
    for (const RankedScenario& ranked : attribution->worst) {
        result.worst.push_back(describe(stages, task, ranked));
    }
    return result;
}

}  // namespace optmc
