#include "pricing/american/option.hpp"

#include <algorithm>

#include "rng/math/exp.hpp"

namespace optmc::american {
namespace {

double forward_rate(const Rates& rates, double from, double to) {
    if (rates.is_flat() || from == 0) return rates.zero_rate(to);
    return (rates.integral(to) - rates.integral(from)) / (to - from);
}

}  // namespace

double Option::maturity() const {
    double years = 0;
    for (const Period& period : periods) years += period.years;
    return years;
}

bool Option::has_dividends() const {
    return std::ranges::any_of(periods, [](const Period& period) { return period.dividend > 0; });
}

double Option::escrow() const {
    if (drops) return 0;
    double value = 0;
    double growth = 0;
    for (const Period& period : periods) {
        growth += (period.rate - period.yield) * period.years;
        if (period.dividend > 0) value += period.dividend * exp(-growth);
    }
    return value;
}

bool Option::may_gain_in(const Period& period) const {
    return gain_rate(period, strike) > 0 || (sign > 0 ? period.yield : period.rate) > 0;
}

std::vector<Period> periods_of(const Forwards& forwards, double expiry,
                               const ExerciseTimes& times) {
    struct Event {
        double time;
        double dividend = 0;
        bool is_date = false;
    };
    std::vector<Event> events{{.time = expiry, .is_date = true}};
    const auto add = [&](const Event& event) {
        if (event.time > same_time && event.time <= expiry + same_time) events.push_back(event);
    };
    for (const auto& [time, amount] : forwards.dividends) add({.time = time, .dividend = amount});
    for (const double time : times.dates) add({.time = time, .is_date = true});
    for (const double time : forwards.rate.pillar_times()) add({time});
    for (const double time : forwards.yield.pillar_times()) add({time});
    add({times.open_from.value_or(0)});
    std::ranges::sort(events, {}, [](const Event& one) {
        return std::pair{one.time, one.dividend};
    });

    std::vector<Period> periods;
    double from = 0;
    for (const Event& event : events) {
        if (periods.empty() || event.time > from + same_time) {
            periods.push_back({.years = event.time - from,
                               .rate = forward_rate(forwards.rate, from, event.time),
                               .yield = forward_rate(forwards.yield, from, event.time),
                               .is_open = times.open_from && *times.open_from <= from + same_time});
            from = event.time;
        }
        periods.back().dividend += event.dividend;
        if (event.is_date) periods.back().ends_on_date = true;
    }
    return periods;
}

}  // namespace optmc::american
