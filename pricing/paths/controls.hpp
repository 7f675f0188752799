// Control variates: payoffs on the same path whose mean is known exactly.
#pragma once

#include <variant>

#include "pricing/payoffs/geometric_asian.hpp"
#include "pricing/payoffs/vanilla.hpp"

namespace optmc {

struct LastPrice : PayoffDefaults {
    template <Lanes Real>
    [[nodiscard]] Real settle(const Real& /*memory*/, const Quote<Real>& last) const {
        return last.price();
    }
};

struct MeanPrice : PayoffDefaults {
    double per_date;

    template <Lanes Real>
    [[nodiscard]] Real observe(const Real& sum, const Quote<Real>& now) const {
        return sum + now.price();
    }

    template <Lanes Real>
    [[nodiscard]] Real settle(const Real& sum, const Quote<Real>& /*last*/) const {
        return sum * all<Real>(per_date);
    }
};

using AnyControl = std::variant<LastPrice, MeanPrice, Vanilla, GeometricAsian>;

struct KnownControl {
    AnyControl payoff;
    double mean;  // in simulated prices, not discounted
};

// The expected payoff of an option on a lognormal amount.
double mean_of(const Vanilla& option, double forward, double total_vol);

KnownControl known_control(Control wanted, const Position& position, const Frame& frame);

}  // namespace optmc
