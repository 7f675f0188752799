// A call or put on the average price over the dates.
#pragma once

#include "pricing/payoffs/vanilla.hpp"

namespace optmc {

struct Asian : PayoffDefaults {
    static constexpr Control control = Control::geometric_option;

    Vanilla option;
    double per_date;

    static Asian of(const Position& position, const Frame& frame) {
        return {{}, Vanilla::of(position, frame), 1.0 / frame.dates};
    }

    template <Lanes Real>
    [[nodiscard]] Real observe(const Real& sum, const Quote<Real>& now) const {
        return sum + now.price();
    }

    template <Lanes Real>
    [[nodiscard]] Real settle(const Real& sum, const Quote<Real>& /*last*/) const {
        return option.on(sum * all<Real>(per_date));
    }
};

}  // namespace optmc
