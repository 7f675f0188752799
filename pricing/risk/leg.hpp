// One closed form as a function of its underlying's move, with the same bits everywhere. Most
// contracts are one leg; under Merton's model there is one for each number of jumps.
#pragma once

#include <numbers>

#include "rng/math/normal.hpp"

namespace optmc {

// In a scenario the spot is multiplied by `growth`, which is 2^move.
struct alignas(16) Leg {
    // Each kind's value. Here d = slope * move + `intercept` for the two Black kinds, and slope *
    // growth + `intercept` for the others.
    enum Kind : int {
        black,              // asset growth N(d + gap) - cash N(d)
        black_digital,      // cash N(d)
        normal,             // cash (d N(d) + n(d))
        normal_digital,     // cash N(d)
        linear,             // d
        intrinsic,          // max(d, 0)
        intrinsic_digital,  // cash where d > 0
    };

    Kind kind = linear;
    int row = 0;  // which of a scenario's moves it depends on
    double slope = 0;
    double intercept = 0;
    double gap = 0;
    double asset = 0;
    double cash = 0;
    double today = 0;  // the loss is this less the leg's value at the horizon
    double size = 0;   // the net quantity held

    // Below this total vol, an option's time value is less than this share of its strike.
    static constexpr double least_vol = 1e-14;

    // A call (sign +1) or put (-1) that exchanges amounts now worth `asset` and `cash`, whose ratio
    // has the logarithm `log_moneyness`. A put is a call with every sign changed.
    static Leg lognormal(double sign, double asset, double cash, double log_moneyness,
                         double total_vol) {
        if (total_vol < least_vol) {
            return {.kind = intrinsic, .slope = sign * asset, .intercept = -sign * cash};
        }
        return {
            .kind = black,
            .slope = sign * std::numbers::ln2 / total_vol,
            .intercept = sign * (log_moneyness / total_vol - total_vol / 2) + 0.0,  // d is never -0
            .gap = sign * total_vol,
            .asset = sign * asset,
            .cash = sign * cash};
    }

    // The two densities are in the ratio of the two amounts, so one exponential serves both.
    template <Lanes Real>
    [[nodiscard]] OPTMC_KERNEL Real black_value(const Real& move, const Real& growth) const {
        const Real d2 = fma(all<Real>(slope), move, all<Real>(intercept));
        const Real d1 = d2 + all<Real>(gap);
        const Real t2 = normal_distance(d2);
        const auto [above1, below1] = mills_ratio(normal_distance(d1));
        const auto [above2, below2] = mills_ratio(t2);
        const Real tails =
            fma(times_sign_of(above2, d2), below1, -times_sign_of(above1, d1) * below2);
        const Real certain = select(d1 >= Real{0}, all<Real>(asset) * growth, Real{0}) -
                             select(d2 >= Real{0}, all<Real>(cash), Real{0});
        return fma(all<Real>(cash) * bell(t2), tails / (below1 * below2), certain);
    }

    template <Lanes Real>
    [[nodiscard]] OPTMC_KERNEL Real value(const Real& move, const Real& growth) const {
        if (kind == black) return black_value(move, growth);
        const Real d =
            fma(all<Real>(slope), kind == black_digital ? move : growth, all<Real>(intercept));
        if (kind == linear) return d;
        if (kind == intrinsic) return max(d, Real{0});
        if (kind == intrinsic_digital) return select(d > Real{0}, all<Real>(cash), Real{0});
        const Real odds = upper_tail(-d);
        if (kind != normal) return all<Real>(cash) * odds;
        const Real density =
            bell(normal_distance(d)) * all<Real>(std::numbers::inv_sqrtpi / std::numbers::sqrt2);
        return all<Real>(cash) * fma(d, odds, density);
    }

    [[nodiscard]] double value_now() const { return value(0.0, 1.0); }
};

}  // namespace optmc
