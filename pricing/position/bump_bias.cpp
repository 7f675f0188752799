#include "pricing/position/bump_bias.hpp"

#include <cmath>

#include "pricing/analytic/closed_form.hpp"
#include "pricing/position/bumps.hpp"
#include "pricing/position/prepare_walks.hpp"

namespace optmc {
namespace {

// A position with a closed form that bends much as this one does. A path payoff's is lognormal,
// with a geometric average or continuous monitoring.
Position stand_in(Position position, const Position& unbumped) {
    if (unbumped.payoff == Payoff::barrier && Barrier::is_hit_today(unbumped)) {
        position.payoff = Payoff::vanilla;
        position.monitoring.reset();
    }
    if (position.payoff == Payoff::vanilla || position.payoff == Payoff::digital) return position;
    if (position.model == Model::bachelier) {
        // Far from 0, a lognormal future moves as a normal one does.
        const double shift = 100 * smoothing_vol(unbumped) - unbumped.spot;
        position.spot += shift;
        position.strike += shift;
        position.barrier += shift;
        position.vol /= position.spot;
        position.model = Model::black76;
    } else if (!is_lognormal(position.model)) {
        position.vol = smoothing_vol(position) / std::sqrt(position.maturity);
        position.model = Model::black_scholes;
    }
    if (position.payoff == Payoff::asian) position.payoff = Payoff::asian_geometric;
    if (position.monitoring) position.monitoring = Monitoring::continuous;
    return position;
}

GreekValues bumped_formulas(const Position& unbumped, const Bumps& bumps) {
    GreekValues greeks = differences([&](int walk) {
        const Position& position = walk == bump::none ? unbumped : bumps.positions.at(walk - 1);
        const double elapsed = bumps.holds_dates ? unbumped.maturity - position.maturity : 0;
        return smooth_formula(stand_in(position, unbumped), elapsed).value_or(required);
    });
    for (std::size_t i = 0; i < greeks.size(); ++i) greeks.at(i) *= bumps.scales.at(i);
    return greeks;
}

}  // namespace

// The bias goes with the square of the bump, so halving it removes three quarters.
GreekValues bump_bias(const Position& position, Arithmetic arithmetic) {
    const GreekValues wide = bumped_formulas(position, bumps_of(position, arithmetic));
    const GreekValues narrow = bumped_formulas(position, bumps_of(position, arithmetic, 0.5));
    GreekValues bias{};
    for (std::size_t i = 0; i < bias.size(); ++i) {
        const double gap = std::abs(wide.at(i) - narrow.at(i));
        bias.at(i) = std::isfinite(gap) ? gap * 4 / 3 : 0;
    }
    return bias;
}

}  // namespace optmc
