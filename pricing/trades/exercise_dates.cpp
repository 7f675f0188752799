#include "pricing/trades/exercise_dates.hpp"

#include <algorithm>
#include <cmath>

#include "optmc/names.hpp"
#include "pricing/payoffs/barrier.hpp"
#include "pricing/position/fields.hpp"
#include "pricing/position/forward.hpp"
#include "pricing/require.hpp"
#include "pricing/trades/checks.hpp"

namespace optmc {
namespace {

constexpr double wanted_bias = 8e-4;  // as a share of the price
constexpr double fewest_dates = 16;
constexpr double most_dates = 1024;
constexpr double dates_for_a_line = 256;
constexpr double moment = 1e-7;  // in years: 3 seconds

// The least and the most of the forward rates up to a time.
Pair<double> range_of(const Rates& rates, double until) {
    Pair<double> range{rates.zero_rate(0), rates.zero_rate(0)};
    double before = 0;
    for (const double time : rates.pillar_times()) {
        if (time <= before || before >= until) continue;
        const double forward = (rates.integral(time) - rates.integral(before)) / (time - before);
        range = {std::min(range.first, forward), std::max(range.second, forward)};
        before = time;
    }
    return range;
}

// The most that exercising earns a year over waiting, as a share of the strike. For a vanilla that
// is the interest on what it receives less that on what it gives up.
double carry_of_exercise(const ResolvedTrade& trade, std::size_t index) {
    const Position& asset = trade.assets[index];
    Pair<double> rate{asset.rate, asset.rate};
    Pair<double> yield{asset.rate - carry_of(asset), asset.rate - carry_of(asset)};
    if (!trade.is_on_flat_market()) {
        rate = range_of(trade.forwards[index].rate, asset.maturity * trade.market_years);
        yield = range_of(trade.forwards[index].yield, asset.maturity * trade.market_years);
    }
    if (trade.position.payoff != Payoff::vanilla)
        return std::max({-rate.first, rate.second, -yield.first, yield.second, 0.01});
    const bool is_call = trade.position.type == OptionType::call;
    const auto [received, given] = is_call ? std::pair{yield, rate} : std::pair{rate, yield};
    return std::max(received.second - std::min(given.first, 0.0), 0.0);
}

// The share of the price that is lost for each year from one date to the next. A path that crosses
// the boundary loses about a quarter of a period's carry, out of the boundary's distance from the
// strike. That distance is less than a perpetual option's, and than a standard deviation.
double bias_a_year(const ResolvedTrade& trade) {
    double most = 0;
    for (std::size_t i = 0; i < trade.assets.size(); ++i) {
        const Position& asset = trade.assets[i];
        const double carry = carry_of_exercise(trade, i);
        const double total_vol = std::max(total_vol_of(asset), 1e-3);
        const double variance = total_vol * total_vol / asset.maturity;
        const double distance = std::min(0.8 * total_vol, variance / (variance + 2 * carry));
        most = std::max(most, 0.26 * carry / (is_logarithmic(asset.model) ? distance : 1));
    }
    return most;
}

// Whether the holder exercises on a line, which dates miss by the root of their gap. That is a jump
// of the payoff, or the ridge on which two assets are level and any move lowers it.
bool exercises_on_a_line(const ResolvedTrade& trade) {
    const Position& position = trade.position;
    const bool is_call = position.type == OptionType::call;
    switch (position.payoff) {
        case Payoff::digital: return true;
        case Payoff::barrier:
            return trade.is_continuous && !Barrier::knocks_in(position) &&
                   sign_of(position) * (position.barrier - position.strike) > 0;
        case Payoff::worst_of: return is_call && trade.asset_count() > 1;
        case Payoff::best_of: return !is_call && trade.asset_count() > 1;
        default: return false;
    }
}

// What a vanilla's holder earns in a short time from today, by exercising at its beginning.
double carry_from_today(const ResolvedTrade& trade, double time) {
    const Position& asset = trade.assets[0];
    double interest = asset.rate * time;
    double yield = (asset.rate - carry_of(asset)) * time;
    if (!trade.is_on_flat_market()) {
        interest = trade.forwards[0].rate.integral(time * trade.market_years);
        yield = trade.forwards[0].yield.integral(time * trade.market_years);
    }
    return sign_of(trade.position) * (asset.spot * yield - trade.position.strike * interest);
}

std::vector<double> ex_dates_of(const ResolvedTrade& trade) {
    std::vector<double> times;
    const auto add = [&](const std::vector<CashDividend>& dividends) {
        for (const CashDividend& dividend : dividends) {
            const double time = dividend.time / trade.market_years;
            if (time <= trade.position.maturity + same_time) times.push_back(time);
        }
    };
    for (const Forwards& forwards : trade.forwards) add(forwards.dividends);
    std::ranges::for_each(trade.drops, add);
    return times;
}

// Cuts each period between the given dates into equal parts.
std::vector<double> stand_in_dates(const ResolvedTrade& trade, std::vector<double> ends,
                                   double from) {
    const double maturity = trade.position.maturity;
    const double count =
        exercises_on_a_line(trade)
            ? dates_for_a_line
            : std::clamp(maturity * bias_a_year(trade) / wanted_bias, fewest_dates, most_dates);
    std::vector<double> dates;
    ends.push_back(maturity);
    for (const double end : ends) {
        if (end <= from + same_time) continue;
        const auto parts = static_cast<int>(std::ceil(count * (end - from) / maturity - 1e-6));
        for (int i = 1; i < parts; ++i) dates.push_back(from + (end - from) * i / parts);
        dates.push_back(from = end);
    }
    return dates;
}

// The holder may exercise just before a dividend, a fixing or a look at the barrier.
std::vector<double> american_dates(const Trade& trade, const ResolvedTrade& resolved,
                                   std::span<const double> own_dates, bool earns_carry) {
    const Payoff payoff = trade.position.payoff;
    const bool reads_dates = reads_own_dates(resolved);
    const double from = std::max(trade.start.value_or(0), 0.0);
    std::vector<double> dates;
    if (earns_carry) dates.assign(own_dates.begin(), own_dates.end());
    if (earns_carry && (reads_dates || (!trade.position.steps && trade.dates.empty())))
        dates = stand_in_dates(resolved, std::move(dates), from);
    for (const double time : ex_dates_of(resolved)) {
        dates.push_back(time - moment);
        if (earns_carry) dates.push_back(time);
    }
    if (reads_dates && (resolved.contract.uses_dates() || payoff == Payoff::barrier)) {
        for (const double time : own_dates) dates.push_back(time - moment);
    }
    if (earns_carry && from > 0) dates.push_back(from + moment);
    return dates;
}

void require_value_on_the_day(const Position& position) {
    if (may_be_exercised(position.payoff)) return;
    refuse(
        "exercise",
        fmt::format("{} for the payoff {}", name_of(position.exercise), name_of(position.payoff)),
        "european, and write 'exercise' or 'redeem' in the contract's own text");
}

}  // namespace

bool reads_own_dates(const ResolvedTrade& trade) {
    return !trade.is_continuous && (trade.contract.uses_dates() || trade.contract.uses_extremes());
}

std::vector<double> exercise_dates(const Trade& trade, std::span<const double> own_dates,
                                   ResolvedTrade& resolved) {
    const Position& position = resolved.position;
    if (position.exercise == Exercise::european) return {};
    require_value_on_the_day(position);
    if (position.maturity <= same_time) return {};
    Position today = position;
    today.spot = resolved.assets[0].spot;
    const double start = trade.start.value_or(0);
    if (position.payoff == Payoff::barrier && start <= 0 && !Barrier::knocks_in(position) &&
        resolved.barrier_sees_spot() && Barrier::is_hit_today(today)) {
        return {};
    }

    // With no carry to earn, a vanilla is exercised only as a call, and for a dividend.
    const bool earns_carry = bias_a_year(resolved) > 0;
    if (!earns_carry && (position.type == OptionType::put || ex_dates_of(resolved).empty()))
        return {};
    const bool is_american = position.exercise == Exercise::american;
    std::vector<double> dates = is_american
                                    ? american_dates(trade, resolved, own_dates, earns_carry)
                                    : std::vector(own_dates.begin(), own_dates.end());

    // An average has no value until it has a price.
    const bool awaits_fixing = has_average(position.payoff) && !(trade.fixings_done > 0U);
    const double first = awaits_fixing ? own_dates.front() : start;
    resolved.exercises_today = is_american && earns_carry && first <= same_time;
    std::erase_if(dates, [&](double time) {
        return time <= same_time || time < first - same_time || time <= start + same_time ||
               time >= position.maturity - same_time;
    });
    return distinct_times(std::move(dates));
}

void resolve_rights(ResolvedTrade& trade) {
    bool holder = trade.position.exercise != Exercise::european;
    bool issuer = false;
    for (const TradeBlock& block : trade.blocks) {
        holder = holder || block.exercises > 0;
        issuer = issuer || block.redeems > 0;
    }
    if (!holder && !issuer) return;
    trade.rights = !issuer ? Rights::holder : holder ? Rights::both : Rights::issuer;
    trade.exercises_today = trade.exercises_today && !trade.has_ended;
    if (trade.has_ended) return;
    trade.most_decisions = trade.exercises_today ? 1 : 0;
    for (const TimelineDate& date : trade.timeline) {
        if ((date.due & on_exercise) != 0) ++trade.most_decisions;
        for (const TradeBlock& block : trade.blocks) {
            if ((date.due & block.when) != 0)
                trade.most_decisions += block.exercises + block.redeems;
        }
    }
}

double stand_in_bias(const ResolvedTrade& trade, const Valuation& found) {
    const double maturity = trade.position.maturity;
    if (trade.position.exercise != Exercise::american || trade.most_decisions == 0) return 0;
    double longest = 0;
    double before = trade.exercises_today ? 0 : maturity;
    for (const TimelineDate& date : trade.timeline) {
        if ((date.due & (on_exercise | on_expiry)) == 0) continue;
        longest = std::max(longest, date.time - std::exchange(before, date.time));
    }
    if (!exercises_on_a_line(trade)) {
        double carry = 0;  // no holder loses more than that of one period
        for (std::size_t i = 0; i < trade.assets.size(); ++i) {
            carry += carry_of_exercise(trade, i) *
                     std::max(std::abs(trade.assets[i].spot), std::abs(trade.position.strike));
        }
        const double price = std::abs(found.price);
        return std::min(price, longest * std::min(bias_a_year(trade) * price, carry));
    }
    const double size = std::max(found.payoff.stdev.value_or(0), std::abs(found.price) / 2);
    return size * sqrt(longest / maturity * found.exercise.value().probability);
}

// The gain over waiting is one period's carry far beyond the boundary, and about half of that on
// it.
bool may_wait_today(const ResolvedTrade& trade, const Valuation& found, double gain) {
    if (trade.position.payoff == Payoff::digital) return false;
    if (trade.position.payoff != Payoff::vanilla) return gain < 2.5 * stand_in_bias(trade, found);
    return gain < 0.7 * carry_from_today(trade, trade.timeline.front().time);
}

}  // namespace optmc
