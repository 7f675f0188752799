// A call or put that a barrier knocks in or out, with no rebate.
#pragma once

#include <limits>

#include "pricing/payoffs/vanilla.hpp"
#include "pricing/payoffs/watch.hpp"

namespace optmc {

struct Barrier : Watch {
    static constexpr Control control = Control::vanilla;

    Vanilla option;
    double limit;  // side * the barrier as a model price, or -infinity if it is hit today
    double share_if_hit;

    static bool is_up(const Position& position) {
        return position.barrier_type == BarrierType::up_in ||
               position.barrier_type == BarrierType::up_out;
    }

    static bool knocks_in(const Position& position) {
        return position.barrier_type == BarrierType::up_in ||
               position.barrier_type == BarrierType::down_in;
    }

    // Returns false for a position with no barrier.
    static bool is_hit_today(const Position& position) {
        return is_up(position) ? position.spot >= position.barrier
                               : position.spot <= position.barrier;
    }

    // Whether the position has a barrier that is still to be hit.
    static bool is_watched(const Position& position) {
        return position.payoff == Payoff::barrier && !is_hit_today(position);
    }

    // Whether the option is knocked out on every path on which it would pay.
    static bool is_worthless(const Position& position) {
        if (position.payoff != Payoff::barrier || knocks_in(position)) return false;
        const bool in_the_way = position.type == OptionType::call
                                    ? is_up(position) && position.barrier <= position.strike
                                    : !is_up(position) && position.barrier >= position.strike;
        return in_the_way || is_hit_today(position);
    }

    static Barrier of(const Position& position, const Frame& frame) {
        const double side = is_up(position) ? 1 : -1;
        return {towards(side, position), Vanilla::of(position, frame),
                is_hit_today(position) ? -std::numeric_limits<double>::infinity()
                                       : side * frame.model_price(position.barrier),
                knocks_in(position) ? 1.0 : 0.0};
    }

    // Ignores today's price, because `limit` already records a hit today.
    template <Lanes Real>
    [[nodiscard]] Real start(const Quote<Real>& /*today*/) const {
        return all<Real>(-std::numeric_limits<double>::infinity());
    }

    template <Lanes Real>
    [[nodiscard]] Real settle(const Real& farthest, const Quote<Real>& last) const {
        const Real share = select(farthest >= all<Real>(limit), all<Real>(share_if_hit),
                                  all<Real>(1 - share_if_hit));
        return share * option.on(last.price());
    }
};

}  // namespace optmc
