// Adaptive Gauss-Legendre integration, which gives up rather than guess.
#pragma once

#include <functional>
#include <optional>

namespace optmc::analytic {

struct Sample {
    double value;
    double envelope;  // bounds the value, and does not oscillate
};

// Integrates a smooth f from 0 to infinity. `scale` is about the size of f's smallest feature, and
// each subinterval is within `tolerance`. Returns nullopt if 4,000 samples are not enough.
std::optional<double> integral_to_infinity(const std::function<Sample(double)>& f, double scale,
                                           double tolerance);

}  // namespace optmc::analytic
