#include "pricing/prepare.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "optmc/errors.hpp"
#include "rng/math/exp.hpp"
#include "rng/math/log.hpp"

namespace optmc {
namespace {

using std::numbers::log2e;

// A forward this far below the strike changes no payoff, and keeps S(T) / F within single
// precision.
constexpr double least_log_forward = -100;

void add_greeks(Prepared& prepared, const Position& position, double forward) {
    const ForwardTerms& terms = prepared.terms;
    using Channel = VanillaGreeks::Channel;
    const double sign = terms.sign;
    const double root_time = sqrt(position.maturity);

    // theta = sign (yield asset share - asset vol / (2 sqrt(T)) swing - rate cash exercise)
    const double per_share = terms.yield * terms.asset;
    const double per_swing = -terms.asset * position.vol / (2 * root_time);
    const double per_exercise = -position.rate * terms.cash;
    const double decay =
        std::max({std::abs(per_share), std::abs(per_swing), std::abs(per_exercise), 0x1p-1022});

    prepared.recipe = VanillaGreeks{std::get<Path<Lognormal, Vanilla>>(prepared.recipe),
                                    1 / forward,
                                    1 / sqrt(static_cast<double>(steps_of(position))),
                                    terms.total_vol,
                                    per_share / decay,
                                    per_swing / decay,
                                    per_exercise / decay};
    prepared.greeks = {
        Estimator{Channel::share_channel, sign * terms.yield_factor},
        Estimator{Channel::swing_channel,
                  sign * terms.yield_factor / terms.total_vol / position.spot},
        Estimator{Channel::swing_channel, sign * terms.asset * root_time},
        Estimator{Channel::decay_channel, sign * decay},
        position.model == Model::black76
            ? Estimator{Channel::value_channel, -position.maturity * prepared.unit}
            : Estimator{Channel::exercise_channel, sign * position.maturity * terms.cash}};
    for (const Estimator& greek : prepared.greeks) {
        if (std::abs(greek.scale) < 1e305) continue;
        throw InputError("greeks",
                         "they would overflow for this spot, vol and maturity: leave them out, or "
                         "use terms of a less extreme size");
    }
}

}  // namespace

Prepared prepare(const Position& position, bool greeks) {
    const ForwardTerms terms = forward_terms(position);
    const int exponent = std::ilogb(std::max(terms.asset, terms.cash) / terms.discount);
    const double strike = std::ldexp(position.strike, -exponent);
    const double log_growth = (position.rate - terms.yield) * position.maturity * log2e;
    const double log_spot =
        std::max(log2(std::max(std::ldexp(position.spot, -exponent), 0x1p-1000)),
                 least_log_forward - log_growth);
    const double forward = exp2(log_spot + log_growth);
    const double variance = terms.total_vol * terms.total_vol;
    const double steps = steps_of(position);

    const Lognormal model{.log_spot = log_spot,
                          .drift = (log_growth - variance / 2 * log2e) / steps,
                          .diffusion = terms.total_vol / sqrt(steps) * log2e};
    const Vanilla payoff{.strike = strike, .sign = terms.sign};
    const double paying_spot = terms.sign > 0 ? max(forward, strike) : min(forward, strike);

    Prepared prepared{.terms = terms,
                      .recipe = Path<Lognormal, Vanilla>{model, payoff},
                      .unit = std::ldexp(terms.discount, exponent),
                      .spread = paying_spot * min(terms.total_vol, 1.0),
                      .slope = terms.sign};
    if (greeks) add_greeks(prepared, position, forward);
    return prepared;
}

std::array<double, max_channels> straight_path(const Recipe& recipe, int steps, double z) {
    return std::visit(
        [&](const auto& path) {
            const double normal = z / sqrt(static_cast<double>(steps));
            auto state = path.template start<double>();
            for (int step = 0; step < steps; ++step) path.advance(state, normal, step);
            std::array<double, max_channels> channels{};
            std::ranges::copy(path.settle(state, steps), channels.begin());
            return channels;
        },
        recipe);
}

}  // namespace optmc
