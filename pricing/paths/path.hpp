// What models and payoffs say to each other. docs/extending.md shows how to add one.
//
// A model moves a level, which is the price's logarithm to base 2 or, where prices may be negative,
// the price itself. A payoff is a fold over those moves, so no path is ever stored.
#pragma once

#include <array>

#include "optmc/position.hpp"
#include "rng/math/exp.hpp"
#include "rng/math/log.hpp"

namespace optmc {

// The most that one step draws, and that one payoff remembers. The backends size themselves by
// these. A uniform is drawn as a normal's upper_tail, so every generator and method serves it too.
inline constexpr int most_model_normals = 2;
inline constexpr int most_payoff_normals = 1;
inline constexpr int most_remembered = 2;

template <Lanes Real>
using ModelNormals = std::array<Real, most_model_normals>;

template <Lanes Real>
using Memory = std::array<Real, most_remembered>;

template <Lanes Real>
struct ModelState {
    Real model_price;
    Real variance;  // a year, for a model in which it moves
};

template <Lanes Real>
struct Quote {
    Real model_price;
    bool logarithmic;

    [[nodiscard]] OPTMC_KERNEL Real price() const {
        return select(logarithmic, exp2(model_price), model_price);
    }
};

template <Lanes Real>
struct Step {
    Quote<Real> from;
    Quote<Real> to;
    Real variance;                                  // of the level's move
    std::array<Real, most_payoff_normals> normals;  // the payoff's own
};

// What the host prepares a model's and a payoff's constants from, beside the position.
struct Frame {
    double price_unit;  // simulated prices are multiples of this power of two
    bool logarithmic;
    int dates;
    double step_years;
    double carry;  // the forward's growth a year

    [[nodiscard]] double price(double quoted) const { return quoted / price_unit; }
    [[nodiscard]] double model_price(double quoted) const {
        return logarithmic ? log2(max(price(quoted), 0x1p-1000)) : price(quoted);
    }
};

// What a payoff's control variate is. One whose mean is not known under the model falls back to
// the last price or the mean price.
enum class Control { last_price, vanilla, geometric_mean, geometric_option };

// A payoff starts from these, and hides those that it needs to.
struct PayoffDefaults {
    static constexpr bool pays_cash = false;  // rather than an amount that scales with prices
    static constexpr Control control = Control::last_price;

    // Its own, a step. A payoff that draws any observes every step, and the others only the dates.
    [[nodiscard]] static int normals() { return 0; }

    template <Lanes Real>
    OPTMC_KERNEL void start(Memory<Real>& /*memory*/, const Quote<Real>& /*today*/) const {}

    template <Lanes Real>
    OPTMC_KERNEL void observe(Memory<Real>& /*memory*/, const Step<Real>& /*step*/) const {}
};

}  // namespace optmc
