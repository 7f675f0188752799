// The standard normal distribution, by the system's libm: for closed forms alone.
#pragma once

#include <cmath>
#include <numbers>

namespace optmc::analytic {

inline constexpr double peak_density = std::numbers::inv_sqrtpi / std::numbers::sqrt2;

inline double normal_density(double x) {
    return peak_density * std::exp(-x * x / 2);
}

inline double normal_cdf(double x) {
    return std::erfc(-x / std::numbers::sqrt2) / 2;
}

// The chance that a normal with this mean and standard deviation, which may be 0, is above 0.
inline double chance_positive(double mean, double stdev) {
    if (stdev == 0) return mean > 0 ? 1 : 0;
    return normal_cdf(mean / stdev);
}

}  // namespace optmc::analytic
