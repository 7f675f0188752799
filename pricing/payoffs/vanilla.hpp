// A European call or put: only the last price matters.
#pragma once

#include "pricing/paths/path.hpp"

namespace optmc {

// +1 for a call, -1 for a put.
inline double sign_of(const Position& position) {
    return position.type == OptionType::call ? 1 : -1;
}

struct Vanilla : PayoffDefaults {
    double strike;
    double sign;

    static Vanilla of(const Position& position, const Frame& frame) {
        return {{}, frame.price(position.strike), sign_of(position)};
    }

    // max(sign (price - strike), 0)
    template <Lanes Real>
    [[nodiscard]] Real on(const Real& price) const {
        return positive_part(fma(all<Real>(sign), price, all<Real>(-sign * strike)));
    }

    template <Lanes Real>
    [[nodiscard]] Real settle(const Real& /*memory*/, const Quote<Real>& last) const {
        return on(last.price());
    }
};

}  // namespace optmc
