#include "pricing/position/certain.hpp"

#include "pricing/position/prepare_walks.hpp"

namespace optmc {

bool is_certain(const Position& position) {
    // A price that is always above a strike of 0 decides a put, or a digital.
    if (position.strike == 0 && position.model != Model::bachelier &&
        (position.type == OptionType::put || position.payoff == Payoff::digital)) {
        return true;
    }
    if (is_lognormal_vanilla(position)) return Lognormal::total_vol(position) == 0;
    return total_vol_of(position) == 0 || Barrier::is_worthless(position);
}

CertainFigures certain_figures(const Position& position, Estimation estimation) {
    if (is_lognormal_vanilla(position)) {  // Black's limits are exact, where bumps would round
        const ForwardTerms terms = forward_terms(position);
        return {black_price(terms), black_greeks(position, terms)};
    }
    const Prepared prepared =
        prepare(position, {.greeks = estimation.greeks, .arithmetic = estimation.arithmetic});
    GreekValues greeks{};
    for (std::size_t i = 0; i < greeks.size(); ++i) {
        greeks[i] = prepared.greeks[i].scale * prepared.typical[prepared.greeks[i].channel] + 0.0;
    }
    // A bump that crosses a kink or a step would give a figure that depends on the bump's size.
    const double price = prepared.unit * prepared.typical[0] + 0.0;
    greeks[1] = 0;
    if (position.payoff == Payoff::digital) {
        greeks = {0, 0, 0, position.rate * price + 0.0, 0 - position.maturity * price};
    }
    return {price, greeks};
}

}  // namespace optmc
