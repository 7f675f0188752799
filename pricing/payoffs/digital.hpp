// Pays 1 if the last price is beyond the strike.
#pragma once

#include "pricing/payoffs/vanilla.hpp"

namespace optmc {

struct Digital : PayoffDefaults {
    static constexpr bool pays_cash = true;

    double strike_level;
    double sign;

    static Digital of(const Position& position, const Frame& frame) {
        return {{}, frame.level(position.strike), sign_of(position)};
    }

    template <Lanes Real>
    [[nodiscard]] OPTMC_KERNEL Real settle(const Memory<Real>& /*memory*/,
                                           const Quote<Real>& last) const {
        const Real beyond = (last.level - all<Real>(strike_level)) * all<Real>(sign);
        return select(beyond > Real{0}, Real{1}, Real{0});
    }
};

}  // namespace optmc
