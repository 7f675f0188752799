#include "pricing/position/prepare.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "optmc/errors.hpp"
#include "pricing/position/certain.hpp"
#include "pricing/position/forward.hpp"
#include "pricing/position/prepare_walks.hpp"
#include "pricing/with_fma.hpp"

namespace optmc {
namespace {

// A floor on log2 of the simulated forward. Raising a forward this far below the strike changes no
// payoff, and keeps S(T) / F within single precision.
constexpr double least_log_forward = -100;

void add_pathwise_greeks(Prepared& prepared, const Position& position, const ForwardTerms& terms,
                         double forward) {
    using Channel = EuropeanGreeks::Channel;
    const double sign = terms.sign;
    const double root_time = sqrt(position.maturity);

    // theta = sign (yield asset share - asset vol / (2 sqrt(T)) swing - rate cash exercise)
    const double per_share = terms.yield * terms.asset;
    const double per_swing = -terms.asset * position.vol / (2 * root_time);
    const double per_exercise = -position.rate * terms.cash;
    const double decay =
        std::max({std::abs(per_share), std::abs(per_swing), std::abs(per_exercise), 0x1p-1022});

    const EuropeanGreeks recipe{std::get<European>(prepared.recipe),
                                1 / forward,
                                1 / sqrt(static_cast<double>(steps_of(position))),
                                terms.total_vol,
                                per_share / decay,
                                per_swing / decay,
                                per_exercise / decay};
    prepared.recipe = recipe;
    std::ranges::copy(recipe.settle(0.0), prepared.typical.begin());
    prepared.greeks = {
        Estimator{Channel::share_channel, sign * terms.yield_factor},
        Estimator{Channel::swing_channel,
                  sign * terms.yield_factor / terms.total_vol / position.spot},
        Estimator{Channel::swing_channel, sign * terms.asset * root_time},
        Estimator{Channel::decay_channel, sign * decay},
        position.model == Model::black76
            ? Estimator{Channel::value_channel, -position.maturity * prepared.unit}
            : Estimator{Channel::exercise_channel, sign * position.maturity * terms.cash}};
}

// Computes Prepared::reach. With s the total vol, the asset's variance comes from paths 2s standard
// deviations out. A put's comes from there too, or from just past the strike if that is nearer.
double reach_of(const ForwardTerms& terms) {
    const double s = terms.total_vol;
    if (terms.sign > 0 || s <= 1) return 2 * s;
    const double past_strike =
        max(log2(terms.cash) - log2(terms.asset), 0.0) * std::numbers::ln2 / s + s / 2 + 1;
    return min(2 * s, past_strike);
}

Prepared prepare_european(const Position& position, bool greeks) {
    using std::numbers::log2e;
    const ForwardTerms terms = forward_terms(position);
    const int exponent = std::ilogb(std::max(terms.asset, terms.cash) / terms.discount);
    const double strike = std::ldexp(position.strike, -exponent);
    const double log_growth = (position.rate - terms.yield) * position.maturity * log2e;
    const double spot = std::max(std::ldexp(position.spot, -exponent), 0x1p-1000);
    const double log_spot =
        std::max(with_fma([&] { return log2(spot); }), least_log_forward - log_growth);
    const double forward = with_fma([&] { return exp2(log_spot + log_growth); });
    const double variance = terms.total_vol * terms.total_vol;
    const double steps = steps_of(position);
    const double drift = (log_growth - variance / 2 * log2e) / steps;
    const double paying_spot = terms.sign > 0 ? max(forward, strike) : min(forward, strike);

    const European recipe{.log_median = log_spot + drift * steps,
                          .diffusion = terms.total_vol / sqrt(steps) * log2e,
                          .strike = strike,
                          .sign = terms.sign};
    Prepared prepared{.recipe = recipe,
                      .typical = {with_fma([&] { return recipe.settle(0.0)[0]; })},
                      .unit = std::ldexp(terms.discount, exponent),
                      .spread = paying_spot * min(terms.total_vol, 1.0),
                      .size = std::max(terms.asset, terms.cash),
                      .total_vol = terms.total_vol,
                      .reach = reach_of(terms),
                      .direction = static_cast<int>(terms.sign)};
    if (greeks) add_pathwise_greeks(prepared, position, terms, forward);
    return prepared;
}

}  // namespace

bool is_fused(const Position& position, Estimation estimation) {
    return is_lognormal_vanilla(position) && !estimation.antithetic && !estimation.control_variate;
}

Shape shape_of(const Position& position, Estimation estimation) {
    if (!is_fused(position, estimation)) return walked_shape(position, estimation);
    return {.steps = static_cast<int>(steps_of(position))};
}

LossRule loss_rule_of(const Position& position) {
    return {.units = position.quantity * position.multiplier,
            .written = position.quantity < 0,
            .premium = position.premium};
}

double price_deviation(const Position& position) {
    return total_vol_of(position) * (position.model == Model::bachelier ? 1 : position.spot);
}

double payoff_deviation(const Position& position) {
    return position.payoff == Payoff::digital ? 0.5 : price_deviation(position) / 2;
}

void refuse_overflowing_greeks(const Prepared& prepared) {
    for (const Estimator& greek : prepared.greeks) {
        if (std::abs(greek.scale) < 1e305) continue;
        throw InputError("greeks",
                         "they would overflow for this spot, vol and maturity: leave them out, or "
                         "use terms of a less extreme size");
    }
}

Prepared prepare(const Position& position, Estimation estimation, const ProgramSource& source) {
    Prepared prepared = is_fused(position, estimation) && !is_certain(position)
                            ? prepare_european(position, estimation.greeks)
                            : prepare_walks(position, estimation, source);
    prepared.loss = loss_rule_of(position);
    refuse_overflowing_greeks(prepared);
    return prepared;
}

}  // namespace optmc
