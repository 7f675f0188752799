// A call or put on the geometric average over the dates. The model price must be a log price.
#pragma once

#include "pricing/payoffs/vanilla.hpp"

namespace optmc {

struct GeometricAsian : PayoffDefaults {
    static constexpr Control control = Control::geometric_mean;

    Vanilla option;
    double per_date;

    static GeometricAsian of(const Position& position, const Frame& frame) {
        return {{}, Vanilla::of(position, frame), 1.0 / frame.dates};
    }

    template <Lanes Real>
    [[nodiscard]] Real observe(const Real& sum, const Quote<Real>& now) const {
        return sum + now.model_price;
    }

    template <Lanes Real>
    [[nodiscard]] Real settle(const Real& sum, const Quote<Real>& /*last*/) const {
        return option.on(exp2(sum * all<Real>(per_date)));
    }
};

}  // namespace optmc
