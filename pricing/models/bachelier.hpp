// A forward with normal moves, stepped exactly: F(t) = F(0) + vol W(t). It may be negative.
#pragma once

#include "pricing/paths/path.hpp"

namespace optmc {

struct Bachelier {
    static constexpr int normals = 1;
    static constexpr bool logarithmic = false;

    double diffusion;  // the standard deviation of a step

    static Bachelier of(const Position& position, const Frame& frame) {
        return {frame.price(position.vol * sqrt(frame.step_years))};
    }

    // The standard deviation of the forward at maturity, in units of price.
    static double total_vol(const Position& position) {
        return position.vol * sqrt(position.maturity);
    }

    template <Lanes Real>
    OPTMC_KERNEL Real advance(ModelState<Real>& state, const ModelNormals<Real>& z) const {
        state.model_price = fma(all<Real>(diffusion), z[0], state.model_price);
        return all<Real>(diffusion * diffusion);
    }
};

}  // namespace optmc
