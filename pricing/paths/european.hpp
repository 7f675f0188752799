// A call or put on a lognormal asset, fused into one short formula because it is the commonest job.
// Everything else is a path program (pricing/program/).
#pragma once

#include <array>

#include "rng/math/avx512.hpp"
#include "rng/math/exp.hpp"

namespace optmc {

// S(T) = S(0) exp((carry - vol^2 / 2) T + vol W(T)), in logarithms to base 2.
struct European {
    static constexpr int channels = 1;

    double log_median;  // the logarithm of S(T)'s median
    double diffusion;   // the logarithm's standard deviation, per step
    double strike;
    double sign;  // +1 for a call, -1 for a put

    // `walk` is the sum of the path's normals.
    template <Lanes Real>
    [[nodiscard]] OPTMC_KERNEL Real spot(const Real& walk) const {
        return exp2_in_range(fma(all<Real>(diffusion), walk, all<Real>(log_median)));
    }

    // max(sign (spot - strike), 0)
    template <Lanes Real>
    [[nodiscard]] OPTMC_KERNEL Real payoff(const Real& spot) const {
        return positive_part(fma(all<Real>(sign), spot, all<Real>(-sign * strike)));
    }

    template <Lanes Real>
    [[nodiscard]] OPTMC_KERNEL std::array<Real, channels> settle(const Real& walk) const {
        return {payoff(spot(walk))};
    }
};

}  // namespace optmc
