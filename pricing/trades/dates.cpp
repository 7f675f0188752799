#include "pricing/trades/dates.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "pricing/payoffs/barrier.hpp"
#include "pricing/position/steps.hpp"
#include "pricing/require.hpp"
#include "pricing/trades/checks.hpp"
#include "pricing/trades/exercise_dates.hpp"
#include "pricing/trades/local_steps.hpp"

namespace optmc {
namespace {

// Bridges that are drawn apart miss how they depend on each other within a step.
constexpr double joint_bridge_steps = 64;  // at least, in all and in a year

// A hit is dated to the middle of its step. There are at least so many, in all and in a year.
constexpr double rebate_steps = 64;

// A bridge takes the value of the dividends to come as constant within a step.
constexpr double escrow_steps_a_year = 52;

const std::vector<double>& checked_schedule(std::string_view name, const std::vector<double>& times,
                                            const Trade& trade, double elapsed) {
    if (times.empty() || times.size() > max_steps)
        refuse(name, fmt::format("a list of {} dates", times.size()), "1 to 100000 of them");
    const double maturity = trade.position.maturity;
    const double start = trade.start.value_or(-1000);
    double before = -std::numeric_limits<double>::infinity();
    for (const double time : times) {
        const auto refuse_time = [&](std::string_view allowed) {
            refuse(name, fmt::format("a date {:.6g} years from today", time), allowed);
        };
        if (!(time > before + same_time)) refuse_time("dates that rise, each given once");
        if (time < start + (start > same_time ? same_time : -same_time))
            refuse_time(
                fmt::format("dates after the start, which is {:.6g} years from today", start));
        if (time < -elapsed - same_time && has_summary(trade))
            refuse_time("only the dates to come, as the trade states its past in place of fixings");
        if (time > maturity + same_time)
            refuse_time(
                fmt::format("dates up to the expiry, which is {:.6g} years from today", maturity));
        before = time;
    }
    return times;
}

void add_equal_dates(double from, double to, std::uint32_t count, std::vector<double>& dates) {
    dates.reserve(dates.size() + count);
    for (std::uint32_t i = 1; i < count; ++i) dates.push_back(from + (to - from) * i / count);
    dates.push_back(to);
}

std::vector<double> given_dates(const Trade& trade, const ResolvedTrade& resolved) {
    const Position& position = trade.position;
    if (!trade.dates.empty()) {
        if (position.steps)
            refuse("steps", fmt::format("{} beside dates", *position.steps), "one of the two");
        return checked_schedule("dates", trade.dates, trade, resolved.elapsed);
    }
    const bool needs_them = reads_own_dates(resolved) || position.exercise == Exercise::bermudan ||
                            (trade.contract && resolved.contract.uses_dates());
    if (!position.steps && needs_them) {
        refuse_missing("steps", "the number of dates, from 1 to 100000, or else a list of dates");
    }
    std::vector<double> dates;
    add_equal_dates(has_summary(trade) ? 0 - resolved.elapsed : trade.start.value_or(0),
                    position.maturity, position.steps.value_or(1), dates);
    return dates;
}

// A knock-out's dates are those on which it looks for a hit, and so pays its rebate.
void add_rebate_dates(const Trade& trade, ResolvedTrade& resolved, std::vector<double>& dates) {
    const double maturity = trade.position.maturity;
    const double from = std::max(trade.start.value_or(0), 0.0);
    Position today = trade.position;
    today.spot = resolved.assets[0].spot;
    const bool is_hit = from == 0 && resolved.barrier_sees_spot() && Barrier::is_hit_today(today);
    if (resolved.is_continuous && !is_hit) {
        const double least = std::ceil(rebate_steps * std::max(maturity - from, 1.0));
        const auto count =
            static_cast<std::uint32_t>(std::max(least, static_cast<double>(dates.size())));
        std::erase_if(dates, [](double time) { return time > -same_time; });
        add_equal_dates(from, maturity, count, dates);
        resolved.rebate_lead = (maturity - from) / count / 2;
    } else if (dates.back() < std::min(same_time, maturity - same_time) &&
               (is_hit || has_summary(trade))) {
        dates.push_back(maturity);
    }
    if (is_hit) resolved.rebate_lead = std::numeric_limits<double>::infinity();
}

std::vector<double> dates_of(const Trade& trade, ResolvedTrade& resolved, std::vector<double> dates,
                             const std::vector<double>& exercises) {
    if (pays_rebate_at_hit(trade)) add_rebate_dates(trade, resolved, dates);
    if (pays_rebate_at_hit(trade) && resolved.is_continuous && !exercises.empty()) {
        dates.insert(dates.end(), exercises.begin(), exercises.end());  // to see a hit before them
        dates = distinct_times(std::move(dates));
    }
    // These stand for the dates of `average_so_far`, and only their number matters.
    std::vector<double> done;
    if (trade.fixings_done > 0U) {
        add_equal_dates(-2 - resolved.elapsed, -1 - resolved.elapsed,
                        trade.fixings_done.value_or(0), done);
    }
    dates.insert(dates.begin(), done.begin(), done.end());
    return dates;
}

// The time up to which local vol takes shorter steps than later, or else 0.
double end_of_short_steps(const Trade& trade, const ResolvedTrade& resolved) {
    if (resolved.surfaces.empty() || trade.substeps) return 0;
    const double maturity = trade.position.maturity;
    const double first = first_expiry_of(resolved);
    const double usual_steps = least_local_vol_steps(maturity) * first;
    return usual_steps < least_steps_to_first_expiry * maturity ? first : 0;
}

// A price drops on an ex-date. A bridge needs a constant drift, and no dividend within its step.
std::vector<double> market_dates(const ResolvedTrade& trade, double end_of_short_steps) {
    std::vector<double> times;
    if (end_of_short_steps > 0) times.push_back(end_of_short_steps * trade.market_years);
    const double expiry = trade.position.maturity * trade.market_years;
    for (const std::vector<CashDividend>& drops : trade.drops) {
        for (const CashDividend& dividend : drops) times.push_back(dividend.time);
    }
    for (std::size_t i = 0; trade.is_continuous && i < trade.forwards.size(); ++i) {
        const Forwards& forwards = trade.forwards[i];
        std::ranges::copy(forwards.rate.pillar_times(), std::back_inserter(times));
        std::ranges::copy(forwards.yield.pillar_times(), std::back_inserter(times));
        for (const CashDividend& dividend : forwards.dividends) times.push_back(dividend.time);
        const double until =
            forwards.dividends.empty() ? 0 : std::min(forwards.dividends.back().time, expiry);
        for (int week = 1; week < until * escrow_steps_a_year; ++week)
            times.push_back(week / escrow_steps_a_year);
    }
    std::erase_if(times, [&](double time) { return time > expiry + same_time; });
    for (double& time : times) time = std::min(time / trade.market_years, trade.position.maturity);
    return distinct_times(std::move(times));
}

// The fewest equal steps to expiry that the model and the bridges need.
double least_steps_of(const ResolvedTrade& trade) {
    double least = 1;
    if (trade.position.model == Model::heston) {
        for (const Position& asset : trade.assets)
            least = std::max(least, least_heston_steps(asset));
    }
    if (!trade.surfaces.empty()) least = least_local_vol_steps(trade.position.maturity);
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

bool pays_rebate_at_hit(const Trade& trade) {
    return !trade.contract && trade.position.payoff == Payoff::barrier && trade.rebate != 0 &&
           !Barrier::knocks_in(trade.position);
}

void resolve_dates(const Trade& trade, ResolvedTrade& resolved) {
    const Contract& contract = resolved.contract;
    const bool awaits_start =
        trade.start > same_time && (reads_initial(contract) || contract.uses_extremes());
    const std::vector<double> own = given_dates(trade, resolved);
    const std::vector<double> exercises = exercise_dates(trade, own, resolved);
    std::vector<std::string> names{"dates", "expiry", "", "", ""};
    std::vector<std::vector<double>> schedules{
        dates_of(trade, resolved, own, exercises),
        {trade.position.maturity},
        std::vector<double>(awaits_start ? 1 : 0, trade.start.value_or(0)),
        market_dates(resolved, end_of_short_steps(trade, resolved)),
        exercises};
    for (const ContractTerm& term : resolved.contract.terms()) {
        if (!term.is_schedule) continue;
        const auto given = trade.terms.find(term.name);
        if (given == trade.terms.end()) {
            refuse_missing(term.name, fmt::format("a list of dates, as it is a schedule of {}",
                                                  resolved.contract.name()));
        }
        names.push_back(term.name);
        schedules.push_back(checked_schedule(term.name, given->second, trade, resolved.elapsed));
    }
    if (names.size() > most_schedules)
        refuse("contract", fmt::format("one with {} schedules", names.size() - 5), "at most 59");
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
    const double early = end_of_short_steps(trade, resolved);
    const double maturity = trade.position.maturity;
    for (TimelineDate& date : resolved.timeline) {
        const double share = maturity > 0 ? date.years / maturity
                                          : 1 / static_cast<double>(resolved.timeline.size());
        double wanted = least * share;
        if (early > 0 && date.time < early + 2 * same_time)
            wanted = std::max(wanted, least_steps_to_first_expiry * date.years / early);
        date.substeps = static_cast<int>(trade.substeps ? *trade.substeps
                                                        : std::max(std::ceil(wanted - 1e-6), 1.0));
    }
    const std::int64_t steps = steps_in(resolved.timeline);
    const std::int64_t each = std::int64_t{resolved.asset_count()} * resolved.asset_normals();
    require(steps * each <= most_path_normals, trade.substeps ? "substeps" : "steps",
            fmt::format("a path of {} steps with {} normals in each", steps, each),
            "fewer steps or underlyings, for at most 1000000 normals a path");
}

}  // namespace optmc
