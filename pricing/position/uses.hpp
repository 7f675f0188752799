// Which groups of fields a model and a payoff use.
#pragma once

#include "pricing/position/fields.hpp"

namespace optmc {

struct Uses {
    bool vol, dividend, foreign_rate, variance, jumps, strike, barrier, monitoring;
};

constexpr Uses uses_of(Model model, Payoff payoff) {
    const auto used = [&](const PositionField& row) { return row.users.include(model, payoff); };
    return {used(position_field("vol")),          used(position_field("dividend")),
            used(position_field("foreign_rate")), used(position_field("v0")),
            used(position_field("jump_vol")),     used(position_field("strike")),
            used(position_field("barrier")),      used(position_field("monitoring"))};
}

}  // namespace optmc
