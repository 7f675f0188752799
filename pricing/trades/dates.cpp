#include "pricing/trades/dates.hpp"

#include <algorithm>
#include <cmath>

#include "pricing/position/steps.hpp"
#include "pricing/require.hpp"

namespace optmc {
namespace {

// Bridges that are drawn apart miss how they depend on each other within a step.
constexpr double joint_bridge_steps = 64;  // at least, in all and in a year

const std::vector<double>& checked_schedule(std::string_view name, const std::vector<double>& times,
                                            double maturity) {
    require(!times.empty() && times.size() <= max_steps, name,
            fmt::format("a list of {} dates", times.size()), "1 to 100000 of them");
    double before = 0;
    for (const double time : times) {
        const auto require_time = [&](bool holds, const std::string& allowed) {
            if (!holds) refuse(name, fmt::format("a date {:.6g} years from today", time), allowed);
        };
        require_time(time > same_time, "dates after today, as past fixings are not supported");
        require_time(time > before + same_time, "dates that rise, each given once");
        require_time(
            time <= maturity + same_time,
            fmt::format("dates up to the expiry, which is {:.6g} years from today", maturity));
        before = time;
    }
    return times;
}

std::vector<double> dates_of(const Trade& trade, const ResolvedTrade& resolved) {
    const Position& position = trade.position;
    if (!trade.dates.empty()) {
        require(!position.steps, "steps",
                fmt::format("{} beside dates", position.steps.value_or(0)), "one of the two");
        return checked_schedule("dates", trade.dates, position.maturity);
    }
    const Contract& contract = resolved.contract;
    const bool needs_them =
        !resolved.is_continuous && (contract.uses_dates() || contract.uses_extremes());
    if (!position.steps && (needs_them || (trade.contract && contract.uses_dates()))) {
        refuse_missing("steps", "the number of dates, from 1 to 100000, or else a list of dates");
    }
    const std::uint32_t count = position.steps.value_or(1);
    std::vector<double> dates(count, position.maturity);
    for (std::uint32_t i = 1; i < count; ++i) dates[i - 1] = position.maturity * i / count;
    return dates;
}

// The fewest equal steps to expiry that the model and the bridges need.
double least_steps_of(const ResolvedTrade& trade) {
    double least = 1;
    if (trade.position.model == Model::heston) {
        for (const Position& asset : trade.assets)
            least = std::max(least, least_heston_steps(asset));
    }
    if (trade.bridge_normals() * trade.asset_count() > 1) {
        least = std::max(least, joint_bridge_steps * std::max(trade.position.maturity, 1.0));
    }
    return least;
}

// Heston's scheme may have no finite step if they are longer than this allows.
void require_stable_steps(const ResolvedTrade& trade, std::uint32_t substeps) {
    if (trade.position.model != Model::heston) return;
    double a_year = 0;
    for (const Position& asset : trade.assets)
        a_year = std::max({a_year, 4 * asset.kappa, 4 * asset.xi});
    const double least =
        std::ceil(a_year * std::ranges::max(trade.timeline, {}, &TimelineDate::years).years - 1e-6);
    require(substeps >= least, "substeps", substeps,
            fmt::format("{} or more, as heston's steps must be short beside 1 / kappa and 1 / xi",
                        least));
}

}  // namespace

void resolve_dates(const Trade& trade, ResolvedTrade& resolved) {
    const double maturity = trade.position.maturity;
    std::vector<std::string> names{"dates", "expiry"};
    std::vector<std::vector<double>> schedules{dates_of(trade, resolved), {maturity}};
    for (const ContractTerm& term : resolved.contract.terms()) {
        if (!term.is_schedule) continue;
        const auto given = trade.terms.find(term.name);
        if (given == trade.terms.end()) {
            refuse_missing(term.name, fmt::format("a list of dates, as it is a schedule of {}",
                                                  resolved.contract.name()));
        }
        names.push_back(term.name);
        schedules.push_back(checked_schedule(term.name, given->second, maturity));
    }
    require(names.size() <= most_schedules, "contract",
            fmt::format("one with {} schedules", names.size() - 2), "at most 62");
    resolved.timeline = merge_schedules(schedules);
    for (const BlockOutline& outline : blocks_of(resolved.contract)) {
        const auto index = std::ranges::find(names, outline.schedule) - names.begin();
        resolved.blocks.push_back({outline, Schedules{1} << index});
    }
}

void resolve_substeps(const Trade& trade, ResolvedTrade& resolved) {
    if (const std::optional<std::uint32_t> substeps = trade.substeps) {
        require(*substeps >= 1 && *substeps <= max_steps, "substeps", *substeps,
                "a whole number from 1 to 100000");
        require_stable_steps(resolved, *substeps);
    }
    const double least = least_steps_of(resolved);
    const double maturity = trade.position.maturity;
    for (TimelineDate& date : resolved.timeline) {
        const double share = maturity > 0 ? date.years / maturity
                                          : 1 / static_cast<double>(resolved.timeline.size());
        date.substeps = static_cast<int>(
            trade.substeps ? *trade.substeps : std::max(std::ceil(least * share - 1e-6), 1.0));
    }
    const std::int64_t steps = steps_in(resolved.timeline);
    const std::int64_t each = std::int64_t{resolved.asset_count()} * resolved.asset_normals();
    require(steps * each <= most_path_normals, trade.substeps ? "substeps" : "steps",
            fmt::format("a path of {} steps with {} normals in each", steps, each),
            "fewer steps or underlyings, for at most 1000000 normals a path");
}

}  // namespace optmc
