// The conditions under which a surface of total variances w(k, t) is free of arbitrage.
//
// Dupire's local variance is (dw/dt) / g, and the density of the price has the sign of g (Gatheral,
// "The volatility surface", 2006). Both dw/dt and g must be above 0.
#pragma once

#include <cmath>

#include "pricing/smile/spline.hpp"

namespace optmc::smile {

// g: the density, over the lognormal one at the strike's own vol. Only arbitrage makes `skew`
// negative (Fukasawa, 2012). Its square keeps that sign, so that a fit is led out of there.
inline double density_factor(double k, const Shape& w) {
    const double per_w = 1 / w.value;
    const double skew = 1 - k * w.slope * per_w / 2;
    return skew * std::abs(skew) - w.slope * w.slope * (per_w + 0.25) / 4 + w.bend / 2;
}

// The derivatives of g by each member of the shape.
inline Shape density_gradient(double k, const Shape& w) {
    const double per_w = 1 / w.value;
    const double skew = std::abs(1 - k * w.slope * per_w / 2);
    return {.value = (skew * k + w.slope / 4) * w.slope * per_w * per_w,
            .slope = -skew * k * per_w - w.slope * (per_w + 0.25) / 2,
            .bend = 0.5};
}

// The smile at a share of the time from one expiry to the next.
inline Shape between(const Shape& early, const Shape& late, double share) {
    return {.value = early.value + share * (late.value - early.value),
            .slope = early.slope + share * (late.slope - early.slope),
            .bend = early.bend + share * (late.bend - early.bend)};
}

}  // namespace optmc::smile
