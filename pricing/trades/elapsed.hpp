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

    // These take times from the later day.
    [[nodiscard]] bool holds(double time) const { return time > -years + same_time; }
    [[nodiscard]] std::size_t day_of(double time) const {
        return holds(time)
                   ? std::min<std::size_t>(trading_day_of(time + years), closes[0].size() - 1)
                   : 0;
    }
};

}  // namespace optmc
