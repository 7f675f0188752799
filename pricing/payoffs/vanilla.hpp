// A European call or put: only the last price matters.
#pragma once

#include "rng/lanes/lanes.hpp"

namespace optmc {

struct Vanilla {
    double strike;
    double sign;  // +1 for a call, -1 for a put

    template <Lanes Real>
    struct State {};

    template <Lanes Real>
    [[nodiscard]] OPTMC_KERNEL State<Real> start() const {
        return {};
    }

    template <Lanes Real>
    OPTMC_KERNEL void observe(State<Real>& /*state*/, const Real& /*spot*/) const {}

    // max(sign (spot - strike), 0)
    template <Lanes Real>
    [[nodiscard]] OPTMC_KERNEL Real settle(const State<Real>& /*state*/, const Real& spot) const {
        return positive_part(fma(all<Real>(sign), spot, all<Real>(-sign * strike)));
    }
};

}  // namespace optmc
