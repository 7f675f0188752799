// All that the engine knows of an item that it simulates: a position, or a whole book's loss.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <tuple>
#include <vector>

#include "pricing/paths/recipes.hpp"
#include "pricing/program/program.hpp"

namespace optmc {

struct PreparedTrade;

// A figure that is `scale` times the mean of a channel.
struct Estimator {
    int channel = 0;
    double scale = 0;
};

// Something that happens on few paths, perhaps on none of those drawn, and changes them a lot.
struct RareEvent {
    double size = 0;  // roughly what it adds to, or takes from, one path's outcome
    double odds = 0;  // a generous guess at its probability

    [[nodiscard]] RareEvent in_units_of(double unit) const { return {size / unit, odds}; }

    // What `count` more such paths among `paths` would do to a mean, if that many can be expected.
    [[nodiscard]] double effect(double count, double paths) const {
        return size * min(count / paths, odds);
    }
};

// How an outcome, in money for one unit, becomes the holder's loss.
struct LossRule {
    double units = 1;                 // negative when written
    bool written = false;             // whether a higher outcome is a larger loss
    std::optional<double> premium{};  // without one, the simulated price is paid

    [[nodiscard]] double loss(double outcome, double price) const {
        return units * (premium.value_or(price) - outcome) + 0.0;  // the addition turns -0 into 0
    }
};

// Outcomes are simulated in multiples of `unit`, a power of two near the forward or the strike
// times the discount factor. Nothing can then overflow, even in single precision, and one range of
// exact sums serves every job.
struct Prepared {
    Recipe recipe;
    PathProgram path{};                          // for a Programmed recipe
    std::vector<double> step_years{};            // each step's length, unless all are equal
    std::array<double, max_channels> typical{};  // the channels of the path whose normals are 0
    double unit = 1;                             // today's value of a simulated outcome of 1
    double spread = 1;                           // the outcome's rough standard deviation
    double floor = 0;                            // no outcome is lower: 0, or -infinity
    double size = 0;          // today's value of the largest amount in the payoff's formula
    double total_vol = 0;     // the log price's standard deviation, if the payoff grows with it
    double reach = 0;         // how many standard deviations out paths must go to see its variance
    double control_mean = 0;  // the control variate's exact mean, in simulated units
    bool control_always_differs = false;  // true if it differs from the payoff on every path
    bool is_binary = false;               // whether every outcome is 0 or 1
    bool is_reweighted = false;           // whether its Greeks are by likelihood ratios
    bool is_constant = false;  // whether a contract is known to pay the same on every path
    int direction = 0;  // +1 or -1 if the outcome only rises or falls with the sum of the normals
    int roundings = 1;  // how often a path's price is rounded the same way
    RareEvent cliff{};  // a path crosses a level at which the outcome jumps
    std::array<RareEvent, 2> jumps{};             // the price jumps; and it jumps into the money
    std::array<Estimator, greek_count> greeks{};  // delta, gamma, vega, theta, rho, if asked for
    LossRule loss{};
    std::shared_ptr<const PreparedTrade> trade{};  // the rest of what a contract's result needs
};

// The outcome of an item that has a `direction`, where the sum of its `draws` normals is `sum`.
double outcome_at(const Prepared& prepared, int draws, double sum);

// Items of the same shape can share their draws, and their tallies have the same size.
struct Shape {
    bool programmed = false;
    int steps = 1;
    int normals = 1;  // in each step
    int further = 0;  // these two are as in Programmed
    int totals = 0;
    std::uint64_t spacing = 0;  // 0 if the steps are equal, and else a hash of their lengths
    int walks = 1;              // over each path's draws
    int work = 0;               // a contract's rough count of operations in a walk
    int cells = 0;              // and of the numbers in its table
    int decisions = 0;          // whether to end early; if it has any, preparing trains a policy
    int columns = 0;            // of that policy's regression

    [[nodiscard]] int draws() const { return steps * normals; }
    [[nodiscard]] auto key() const {
        return std::tuple{programmed, steps, normals, further,   totals, spacing,
                          walks,      work,  cells,   decisions, columns};
    }
    friend bool operator==(const Shape&, const Shape&) = default;
};

}  // namespace optmc
