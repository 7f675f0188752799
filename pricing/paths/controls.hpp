// Control variates: payoffs on the same path whose mean is known exactly.
#pragma once

#include <variant>

#include "pricing/payoffs/geometric_asian.hpp"
#include "pricing/payoffs/vanilla.hpp"

namespace optmc {

struct LastPrice : PayoffDefaults {
    template <Lanes Real>
    [[nodiscard]] OPTMC_KERNEL Real settle(const Memory<Real>& /*memory*/,
                                           const Quote<Real>& last) const {
        return last.price();
    }
};

struct MeanPrice : PayoffDefaults {
    double per_date;

    template <Lanes Real>
    OPTMC_KERNEL void observe(Memory<Real>& sum, const Step<Real>& step) const {
        sum[0] = sum[0] + step.to.price();
    }

    template <Lanes Real>
    [[nodiscard]] OPTMC_KERNEL Real settle(const Memory<Real>& sum,
                                           const Quote<Real>& /*last*/) const {
        return sum[0] * all<Real>(per_date);
    }
};

using AnyControl = std::variant<LastPrice, MeanPrice, Vanilla, GeometricAsian>;

struct KnownControl {
    AnyControl payoff;
    double mean;  // in simulated prices, not discounted
};

KnownControl known_control(Control wanted, const Position& position, const Frame& frame);

}  // namespace optmc
