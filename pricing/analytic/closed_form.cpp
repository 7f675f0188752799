#include "pricing/analytic/closed_form.hpp"

#include <algorithm>
#include <cmath>

#include "pricing/analytic/differences.hpp"
#include "pricing/analytic/formulas.hpp"

namespace optmc {
namespace {

std::optional<double> lognormal_formula(const Position& position, double elapsed) {
    if (position.monitoring == Monitoring::discrete) return std::nullopt;
    switch (position.payoff) {
        case Payoff::vanilla: return black_price(forward_terms(position));
        case Payoff::digital: return analytic::digital_price(forward_terms(position));
        case Payoff::asian_geometric: return analytic::geometric_asian_price(position, elapsed);
        case Payoff::barrier: return analytic::barrier_price(position);
        case Payoff::lookback: return analytic::lookback_price(position);
        default: return std::nullopt;
    }
}

bool starts_at_barrier(const Position& position) {
    if (position.payoff != Payoff::barrier) return false;
    return analytic::is_up(position.barrier_type.value()) ? position.spot >= position.barrier
                                                          : position.spot <= position.barrier;
}

// What a barrier option becomes after a hit, under either monitoring: a vanilla, or nothing.
std::optional<Position> after_hit(Position position) {
    if (!analytic::knocks_in(position.barrier_type.value())) return std::nullopt;
    position.payoff = Payoff::vanilla;
    position.monitoring.reset();
    return position;
}

}  // namespace

std::optional<double> smooth_formula(const Position& position, double elapsed) {
    if (position.exercise != Exercise::european) return std::nullopt;
    if (is_lognormal(position.model)) return lognormal_formula(position, elapsed);
    const bool is_terminal =
        position.payoff == Payoff::vanilla || position.payoff == Payoff::digital;
    if (position.model == Model::bachelier && (is_terminal || position.payoff == Payoff::asian)) {
        return analytic::bachelier_price(position, elapsed);
    }
    if (is_terminal && position.model == Model::merton) return analytic::merton_price(position);
    if (is_terminal && position.model == Model::heston) return analytic::heston_price(position);
    return std::nullopt;
}

std::optional<double> closed_form_price(const Position& position) {
    if (position.exercise != Exercise::european) return std::nullopt;
    if (starts_at_barrier(position)) {
        const auto vanilla = after_hit(position);
        return vanilla ? closed_form_price(*vanilla) : 0.0;
    }
    const auto price = smooth_formula(position, 0);
    if (!price || !std::isfinite(*price)) return std::nullopt;
    return std::max(0.0, *price);
}

std::optional<GreekValues> closed_form_greeks(const Position& position) {
    if (position.exercise != Exercise::european) return std::nullopt;
    if (is_lognormal_vanilla(position)) return black_greeks(position, forward_terms(position));
    if (starts_at_barrier(position)) {
        const auto vanilla = after_hit(position);
        return vanilla ? closed_form_greeks(*vanilla) : GreekValues{};
    }
    return analytic::greeks_by_differences(smooth_formula, position);
}

}  // namespace optmc
