// Merton's (1976) lognormal jumps on a lognormal diffusion, stepped exactly: given the number of
// jumps in a step, the log price's move is normal.
#pragma once

#include <numbers>

#include "pricing/paths/path.hpp"
#include "rng/math/normal.hpp"
#include "rng/math/poisson.hpp"

namespace optmc {

struct Merton {
    static constexpr int normals = 2;
    static constexpr bool logarithmic = true;

    double drift;     // the log price's drift in a step, less what jumps add to the forward
    double variance;  // the log price's variance in a step with no jump
    double jump_mean;
    double jump_variance;
    double mean_jumps;  // the expected number of jumps in a step
    double no_jump;     // the probability of a step with no jump

    // The logarithm of the factor by which a jump multiplies the price on average.
    static double jump_growth(const Position& position) {
        return position.jump_mean + position.jump_vol * position.jump_vol / 2;
    }

    static Merton of(const Position& position, const Frame& frame) {
        using std::numbers::log2e;
        const double mean_jumps = position.jump_intensity * frame.step_years;
        const double variance = position.vol * position.vol * frame.step_years;
        const double from_jumps = mean_jumps * (exp(jump_growth(position)) - 1);
        return {.drift = (frame.carry * frame.step_years - variance / 2 - from_jumps) * log2e,
                .variance = variance * log2e * log2e,
                .jump_mean = position.jump_mean * log2e,
                .jump_variance = position.jump_vol * position.jump_vol * log2e * log2e,
                .mean_jumps = mean_jumps,
                .no_jump = exp(-mean_jumps)};
    }

    static double total_vol(const Position& position) {
        const double jump_square =
            position.jump_mean * position.jump_mean + position.jump_vol * position.jump_vol;
        return sqrt((position.vol * position.vol + position.jump_intensity * jump_square) *
                    position.maturity);
    }

    template <Lanes Real>
    OPTMC_KERNEL Real advance(ModelState<Real>& state, const ModelNormals<Real>& z) const {
        const Real jumps = poisson_count(upper_tail(z[1]), mean_jumps, no_jump);
        const Real spread = fma(jumps, all<Real>(jump_variance), all<Real>(variance));
        const Real centre = fma(jumps, all<Real>(jump_mean), state.model_price + all<Real>(drift));
        state.model_price = fma(sqrt(spread), z[0], centre);
        return spread;
    }
};

// Merton's model for one of several assets. Only the diffusions are correlated, so the jumps' size
// takes a normal of its own.
struct IndependentJumps : Merton {
    static constexpr int normals = 3;
    static constexpr int correlated_normals = 1;

    template <Lanes Real>
    OPTMC_KERNEL Real advance(ModelState<Real>& state, const ModelNormals<Real>& z) const {
        const Real jumps = poisson_count(upper_tail(z[1]), mean_jumps, no_jump);
        const Real of_jumps = jumps * all<Real>(jump_variance);
        const Real centre = fma(jumps, all<Real>(jump_mean), state.model_price + all<Real>(drift));
        state.model_price = fma(sqrt(of_jumps), z[2], fma(all<Real>(sqrt(variance)), z[0], centre));
        return of_jumps + all<Real>(variance);
    }
};

}  // namespace optmc
