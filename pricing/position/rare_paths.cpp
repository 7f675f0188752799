#include "pricing/position/rare_paths.hpp"

#include <algorithm>
#include <cmath>

#include "pricing/position/forward.hpp"
#include "pricing/position/prepare_walks.hpp"

namespace optmc {
namespace {

// A generous chance that the model price goes this far, and so 1 unless its tails are a normal's.
double odds_of_going(const Position& position, double distance) {
    if (!is_lognormal(position.model) && position.model != Model::bachelier) return 1;
    const double deviations =
        (distance - total_drift_of(position)) / std::max(total_vol_of(position), 0x1p-1000);
    const double convexity = is_lognormal(position.model) ? total_vol_of(position) / 2 : 0;
    return 2 * upper_tail(std::clamp(0.9 * (deviations - convexity), 0.0, 30.0));
}

}  // namespace

RareEvent cliff_of(const Position& position) {
    const bool is_watched = Barrier::is_watched(position);
    if (position.payoff != Payoff::digital && !is_watched) return {};
    const ForwardTerms terms = forward_terms(position);
    if (!is_watched) return {.size = terms.discount, .odds = 1};
    // From the barrier, a path may have no time left or all of it to drift into the money.
    const double carried = position.barrier * terms.yield_factor / terms.discount;
    const double intrinsic = std::max({terms.sign * (position.barrier - position.strike),
                                       terms.sign * (carried - position.strike), 0.0});
    const double room = position.model == Model::bachelier
                            ? terms.total_vol
                            : position.barrier * std::min(total_vol_of(position), 1.0);
    // A path that matters goes to the barrier, and from there to the strike if that is further.
    const double to_barrier = std::abs(model_distance(position, position.spot, position.barrier));
    const double to_strike =
        terms.sign * model_distance(position, position.barrier, position.strike);
    return {.size = terms.discount * (intrinsic + room / 2),
            .odds = odds_of_going(position, to_barrier + std::max(to_strike, 0.0))};
}

double kink_odds(const Position& position) {
    if (position.payoff == Payoff::digital) return 0;
    if (position.payoff == Payoff::lookback) return 1;
    return odds_of_going(position,
                         std::abs(model_distance(position, position.spot, position.strike)));
}

RareEvent jump_of(const Position& position) {
    if (position.model != Model::merton) return {};
    const double move =
        sqrt(position.jump_mean * position.jump_mean + position.jump_vol * position.jump_vol);
    const double diffusion = position.vol * sqrt(position.maturity);
    const double size = position.payoff == Payoff::digital
                            ? move / std::max({move, diffusion, 0x1p-1000})
                            : position.spot * (exp(std::min(move, 10.0)) - 1);
    return {.size = forward_terms(position).discount * size,
            .odds = std::min(position.jump_intensity * position.maturity, 1.0)};
}

RareEvent paying_jump_of(const Position& position) {
    const RareEvent any = jump_of(position);
    if (any.odds == 0) return {};
    // An average has only the dates after the jump, which are about half.
    const bool averages =
        position.payoff == Payoff::asian || position.payoff == Payoff::asian_geometric;
    const double weight = averages ? 0.5 + 0.5 / steps_of(position) : 1;
    const double mean = weight * sign_of(position) * position.jump_mean;
    const double deviation = weight * sqrt(position.jump_vol * position.jump_vol +
                                           position.vol * position.vol * position.maturity);
    const double to_strike =
        position.payoff == Payoff::lookback
            ? 0
            : std::max(sign_of(position) * model_distance(position, position.spot, position.strike),
                       0.0);
    const double deviations = (to_strike - mean) / std::max(deviation, 0x1p-1000);
    const double excess = std::max(mean - to_strike, 0.0) + deviation / std::max(deviations, 1.0);
    const double size =
        position.payoff == Payoff::digital ? 1 : position.spot * (exp(std::min(excess, 10.0)) - 1);
    return {.size = forward_terms(position).discount * size,
            .odds = any.odds * upper_tail(std::clamp(deviations, -30.0, 30.0))};
}

}  // namespace optmc
