// Turns a position into the constants of its simulation, once, on the host.
#pragma once

#include <array>
#include <vector>

#include "optmc/position.hpp"
#include "pricing/paths/recipes.hpp"
#include "pricing/paths/walk.hpp"

namespace optmc {

// A figure that is `scale` times the mean of a channel.
struct Estimator {
    int channel = 0;
    double scale = 0;
};

// Prices are simulated in multiples of a power of two near the forward or the strike. Nothing can
// then overflow, in single precision either, and one range of exact sums serves every job.
struct Prepared {
    Recipe recipe;
    std::vector<Walk> walks{};                   // of a Walked recipe
    std::array<double, max_channels> typical{};  // the channels of the path whose normals are 0
    double unit = 1;                             // today's value of a simulated payoff of 1
    double spread = 1;                           // the rough size of the simulated payoff's moves
    double size = 0;       // today's value of the largest amount in the payoff's formula
    double total_vol = 0;  // of the logarithm of a price that the payoff grows with, if any
    double reach = 0;      // in standard deviations: how far out paths must go to see its variance
    double control_mean = 0;                      // simulated
    std::array<Estimator, greek_count> greeks{};  // delta, gamma, vega, theta, rho; when asked for
};

// Positions of the same shape can share their draws and a kernel.
struct Shape {
    bool walked = false;
    int steps = 1;
    int normals = 1;  // a step

    [[nodiscard]] int draws() const { return steps * normals; }
    friend bool operator==(const Shape&, const Shape&) = default;
};

// These are for a valid position.

Shape shape_of(const Position& position, Estimation estimation);

// The standard deviation of the price at maturity, to first order.
double price_deviation(const Position& position);

// Whether every path has the same payoff: such a position is never simulated.
bool is_certain(const Position& position);

// Throws InputError if the Greeks would overflow. A certain position is walked, and its `typical`
// channels are its figures.
Prepared prepare(const Position& position, Estimation estimation);

}  // namespace optmc
