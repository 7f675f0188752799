// Geometric Brownian motion, stepped exactly: S(t) = S(0) exp((carry - vol^2 / 2) t + vol W(t)).
#pragma once

#include "rng/math/exp.hpp"

namespace optmc {

// The logarithms are to base 2, which is what hardware exponentiates.
struct Lognormal {
    double log_spot;
    double drift;      // of the logarithm, per step
    double diffusion;  // its standard deviation, per step

    template <Lanes Real>
    struct State {
        Real walk;  // the sum of the normals so far
    };

    template <Lanes Real>
    [[nodiscard]] OPTMC_KERNEL State<Real> start() const {
        return {all<Real>(-0.0)};  // unlike 0, this leaves every z as it is, so the sum is free
    }

    template <Lanes Real>
    OPTMC_KERNEL void advance(State<Real>& state, const Real& normal) const {
        state.walk = state.walk + normal;
    }

    template <Lanes Real>
    [[nodiscard]] OPTMC_KERNEL Real spot(const State<Real>& state, int steps_taken) const {
        const double log_median = log_spot + drift * steps_taken;
        return exp2(fma(all<Real>(diffusion), state.walk, all<Real>(log_median)));
    }
};

}  // namespace optmc
