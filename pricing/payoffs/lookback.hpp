// A call struck at the lowest price seen, or a put struck at the highest.
#pragma once

#include "pricing/payoffs/vanilla.hpp"
#include "pricing/payoffs/watch.hpp"

namespace optmc {

struct Lookback : Watch {
    static Lookback of(const Position& position, const Frame& /*frame*/) {
        return {towards(-sign_of(position), position)};
    }

    template <Lanes Real>
    [[nodiscard]] Real settle(const Real& farthest, const Quote<Real>& last) const {
        const Quote<Real> best{farthest * all<Real>(side), last.logarithmic};
        return positive_part((best.price() - last.price()) * all<Real>(side));
    }
};

}  // namespace optmc
