// The stretch of time from a trade's real today to the later one on which it is valued.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "optmc/risk.hpp"
#include "pricing/market/forwards.hpp"

namespace optmc {

// The trading day in which a time falls, from 1. A maturity typed to a few digits may overshoot
// one.
inline int trading_day_of(double years) {
    return static_cast<int>(std::max(std::ceil(years * trading_days_a_year - 0.01), 1.0));
}

// The market's fixings keep the times that they had before it.
struct Elapsed {
    double years = 0;  // the trade's
    // By asset: the spot at the beginning, and then the close of each trading day.
    std::vector<std::vector<double>> closes{};
    // The trade's dates in that time, from its beginning, if they are about daily. They are then
    // spread evenly over the closes, as each weekend would otherwise skip some and repeat others.
    std::vector<double> daily_dates{};

    // These take times from the later day.
    [[nodiscard]] bool holds(double time) const { return time > -years + same_time; }
    [[nodiscard]] std::size_t day_of(double time) const {
        const std::size_t days = closes[0].size() - 1;
        if (!holds(time)) return 0;
        if (daily_dates.empty()) return std::min<std::size_t>(trading_day_of(time + years), days);
        const std::size_t count = daily_dates.size();
        const std::size_t done =
            std::ranges::upper_bound(daily_dates, time + years + same_time) - daily_dates.begin();
        return std::max<std::size_t>((done * days + count / 2) / count, 1);
    }
};

}  // namespace optmc
