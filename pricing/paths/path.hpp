// The interface between models and payoffs. docs/extending.md shows how to add a model.
//
// A model moves a model price: the price's logarithm to base 2 or, where prices may be negative,
// the price itself. A payoff keeps one number as its memory of those moves.
#pragma once

#include <array>

#include "optmc/position.hpp"
#include "rng/math/exp.hpp"
#include "rng/math/log.hpp"

namespace optmc {

// The most normals that a model draws in a step. To get a uniform, take a normal's upper_tail: that
// works with every generator and every kind of variance reduction.
inline constexpr int most_model_normals = 3;

template <Lanes Real>
using ModelNormals = std::array<Real, most_model_normals>;

template <Lanes Real>
struct ModelState {
    Real model_price;
    Real variance;  // per year; used only by a stochastic-volatility model
};

// A price as a payoff sees it.
template <Lanes Real>
struct Quote {
    Real model_price;
    bool logarithmic;

    [[nodiscard]] OPTMC_KERNEL Real price() const {
        return select(logarithmic, exp2(model_price), model_price);
    }
};

// One step of a path, as a payoff sees it.
template <Lanes Real>
struct Step {
    Quote<Real> from;
    Quote<Real> to;
    Real variance;  // the variance of the model price's move
};

// The units and time grid from which, with the position, a model or payoff makes its constants.
struct Frame {
    double price_unit;  // simulated prices are multiples of this power of two
    bool logarithmic;
    int dates;
    double step_years;
    double carry;  // the forward's growth rate per year

    [[nodiscard]] double price(double quoted) const { return quoted / price_unit; }
    [[nodiscard]] double model_price(double quoted) const {
        return logarithmic ? log2(max(price(quoted), 0x1p-1000)) : price(quoted);
    }
};

// The control variate that a payoff asks for. If its mean is not known under the model, the last
// price or the mean price is used instead.
enum class Control { last_price, vanilla, geometric_mean, geometric_option };

// The base of every payoff. A payoff redeclares the members that it needs to change.
struct PayoffDefaults {
    static constexpr bool pays_cash = false;  // true if the payment does not scale with prices
    static constexpr Control control = Control::last_price;

    // Whether the payoff watches the path between its dates. It then draws a normal in every step.
    [[nodiscard]] static bool is_continuous() { return false; }

    // These return the payoff's memory: today, after a date, and after a step if it is continuous.
    template <Lanes Real>
    [[nodiscard]] Real start(const Quote<Real>& /*today*/) const {
        return Real{0};
    }

    template <Lanes Real>
    [[nodiscard]] Real observe(const Real& memory, const Quote<Real>& /*now*/) const {
        return memory;
    }

    template <Lanes Real>
    [[nodiscard]] Real watch(const Real& memory, const Step<Real>& /*step*/,
                             const Real& /*normal*/) const {
        return memory;
    }
};

}  // namespace optmc
