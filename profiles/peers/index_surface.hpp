// The local-vol benchmarks' surface, which is shaped like an equity index's: Gatheral and
// Jacquier's SSVI on ten expiries. program_speed.cpp quotes the same one to optmc.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>

namespace index_surface {

constexpr double spot = 100, rate = 0.04, yield = 0.02;
constexpr std::array<double, 10> expiry_days{30, 61, 91, 182, 273, 365, 548, 730, 1095, 1826};

// The total variance of a quoted expiry, at k = ln(strike / forward).
inline double smile(double years, double k) {
    constexpr double rho = -0.68;
    constexpr double early = 0.17 * 0.17;
    constexpr double late = 0.22 * 0.22;
    const double level = late * years + (early - late) * (1 - std::exp(-2 * years)) / 2;
    const double slope = k / (std::pow(level, 0.44) * std::pow(1 + level, 0.56));
    return level / 2 * (1 + rho * slope + std::hypot(slope + rho, std::sqrt(1 - rho * rho)));
}

inline double total_variance(double years, double k) {
    const auto next = std::lower_bound(expiry_days.begin(), expiry_days.end() - 1, 365 * years);
    const double after = *next / 365;
    const double before = next == expiry_days.begin() ? 0 : next[-1] / 365;
    const double first = before > 0 ? smile(before, k) : 0;
    return first + (smile(after, k) - first) * (years - before) / (after - before);
}

// Dupire's vol over a step.
inline double local_vol(double from, double to, double k) {
    constexpr double h = 1e-3;
    const auto w_at = [&](double at) { return total_variance((from + to) / 2, at); };
    const double w = w_at(k);
    const double slope = (w_at(k + h) - w_at(k - h)) / (2 * h);
    const double bend = (w_at(k + h) - 2 * w + w_at(k - h)) / (h * h);
    const double density =
        std::pow(1 - k * slope / (2 * w), 2) - slope * slope / 4 * (1 / w + 0.25) + bend / 2;
    return std::sqrt((total_variance(to, k) - total_variance(from, k)) / (to - from) / density);
}

}  // namespace index_surface
