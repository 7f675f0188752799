// One path: a model turns normals into prices, and a payoff folds over them. Nothing is stored.
#pragma once

#include <array>

#include "rng/lanes/lanes.hpp"

namespace optmc {

// This is the shape of every recipe (recipes.hpp): `start`, `advance` once a step, then `settle`
// into `channels` values whose means are wanted. Channel 0 is the payoff, and is never negative.
template <class Dynamics, class Contract>
struct Path {
    static constexpr int channels = 1;

    Dynamics model;
    Contract payoff;

    template <Lanes Real>
    struct State {
        typename Dynamics::template State<Real> market;
        typename Contract::template State<Real> record;
    };

    template <Lanes Real>
    [[nodiscard]] OPTMC_KERNEL State<Real> start() const {
        return {model.template start<Real>(), payoff.template start<Real>()};
    }

    // The spot costs nothing here unless the payoff looks at it.
    template <Lanes Real>
    OPTMC_KERNEL void advance(State<Real>& state, const Real& normal, int step) const {
        model.advance(state.market, normal);
        payoff.observe(state.record, model.spot(state.market, step + 1));
    }

    template <Lanes Real>
    [[nodiscard]] OPTMC_KERNEL std::array<Real, channels> settle(const State<Real>& state,
                                                                 int steps) const {
        return {payoff.settle(state.record, model.spot(state.market, steps))};
    }
};

}  // namespace optmc
