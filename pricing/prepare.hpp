// Turns a position into the constants of its simulation, once, on the host.
#pragma once

#include <array>

#include "optmc/position.hpp"
#include "pricing/forward.hpp"
#include "pricing/recipes.hpp"

namespace optmc {

// A figure that is `scale` times the mean of a channel.
struct Estimator {
    int channel = 0;
    double scale = 0;
};

// Prices are simulated in multiples of a power of two near the forward or the strike. Nothing can
// then overflow, in single precision either, and one range of exact sums serves every job.
struct Prepared {
    ForwardTerms terms{};
    Recipe recipe;
    double unit = 1;    // today's value of a simulated payoff of 1
    double spread = 1;  // the rough size of the simulated payoff's moves
    // +1 or -1 where the payoff only rises or only falls with the sum of the normals: straight_path
    // then gives its quantiles. Otherwise 0.
    double slope = 0;
    std::array<Estimator, 5> greeks{};  // delta, gamma, vega, theta, rho; when asked for
};

// For a valid position that has some volatility left. Throws InputError if its Greeks would
// overflow.
Prepared prepare(const Position& position, bool greeks);

// The channels of the path whose normals are all equal, and add up to z standard deviations.
std::array<double, max_channels> straight_path(const Recipe& recipe, int steps, double z);

}  // namespace optmc
