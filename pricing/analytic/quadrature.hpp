// Adaptive Gauss-Legendre integration, which gives up rather than guess.
#pragma once

#include <functional>
#include <optional>

namespace optmc::analytic {

struct Sample {
    double value;
    double envelope;  // bounds the value, and does not oscillate
};

// The integral of a smooth f from 0 to infinity, where `scale` is about the size of its smallest
// feature. Each piece is within `tolerance`. It gives nothing if 4,000 samples are not enough.
std::optional<double> integral_to_infinity(const std::function<Sample(double)>& f, double scale,
                                           double tolerance);

}  // namespace optmc::analytic
