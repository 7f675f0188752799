// A lognormal call or put together with the estimators of its Greeks, on the same path.
//
// With F the forward, K the strike, s = vol sqrt(T), Z the path's normal and 1 meaning "it pays":
//
//   share   = 1 S(T) / F       gives delta, by differentiating the path
//   swing   = share (Z - s)    gives vega the same way, and gamma as delta's likelihood ratio
//   exercise = 1               gives rho
//   decay, a mix of the three, gives theta
//
// Each has no unit and is near 1, so no size of spot can overflow it; prepare.cpp has the scales.
#pragma once

#include "pricing/paths/european.hpp"

namespace optmc {

struct EuropeanGreeks : European {
    enum Channel { value_channel, share_channel, swing_channel, exercise_channel, decay_channel };
    static constexpr int channels = 5;

    double inverse_forward;
    double inverse_root_steps;
    double total_vol;  // s
    double decay_per_share;
    double decay_per_swing;
    double decay_per_exercise;

    template <Lanes Real>
    [[nodiscard]] OPTMC_KERNEL std::array<Real, channels> settle(const Real& walk) const {
        const Real last = spot(walk);
        const Real value = payoff(last);
        const Real exercise = select(value > Real{0}, Real{1}, Real{0});
        const Real share = exercise * (last * all<Real>(inverse_forward));
        const Real swing = share * fma(walk, all<Real>(inverse_root_steps), all<Real>(-total_vol));
        const Real decay =
            fma(share, all<Real>(decay_per_share),
                fma(swing, all<Real>(decay_per_swing), exercise * all<Real>(decay_per_exercise)));
        return {value, share, swing, exercise, decay};
    }
};

}  // namespace optmc
