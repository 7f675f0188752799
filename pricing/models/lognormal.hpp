// Geometric Brownian motion, stepped exactly: S(t) = S(0) exp((carry - vol^2 / 2) t + vol W(t)).
#pragma once

#include <numbers>

#include "pricing/paths/path.hpp"

namespace optmc {

struct Lognormal {
    static constexpr int normals = 1;
    static constexpr bool logarithmic = true;

    double drift;      // the mean move of the log price (base 2) in a step
    double diffusion;  // that move's standard deviation
    double variance;

    static Lognormal of(const Position& position, const Frame& frame) {
        using std::numbers::log2e;
        const double diffusion = position.vol * sqrt(frame.step_years) * log2e;
        return {.drift = (frame.carry - position.vol * position.vol / 2) * frame.step_years * log2e,
                .diffusion = diffusion,
                .variance = diffusion * diffusion};
    }

    // The standard deviation of the price's logarithm at maturity.
    static double total_vol(const Position& position) {
        return position.vol * sqrt(position.maturity);
    }

    // Takes one step, and returns the variance of the log price's move.
    template <Lanes Real>
    OPTMC_KERNEL Real advance(ModelState<Real>& state, const ModelNormals<Real>& z) const {
        state.model_price = fma(all<Real>(diffusion), z[0], state.model_price + all<Real>(drift));
        return all<Real>(variance);
    }
};

}  // namespace optmc
