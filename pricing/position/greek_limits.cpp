#include "pricing/position/greek_limits.hpp"

#include <algorithm>
#include <cmath>

#include "pricing/position/bump_bias.hpp"
#include "pricing/position/bumps.hpp"
#include "pricing/position/forward.hpp"
#include "pricing/position/prepare_walks.hpp"
#include "pricing/position/rare_paths.hpp"
#include "pricing/position/steps.hpp"

namespace optmc {
namespace {

namespace greek {
enum Index { delta, gamma, vega, theta, rho };
}

constexpr double at_the_money = 0.4;   // an option's value, in standard deviations of the price
constexpr double flipped_share = 0.1;  // at most this share of paths cross a level within a bump

// No closed form shows how the price bends within the first date's move of a discrete barrier. This
// is 1 at the barrier, and falls to 0 a few such moves away.
double nearness(const Position& position, double first_move) {
    const bool watched =
        Barrier::is_watched(position) && position.monitoring == Monitoring::discrete;
    const double distance = std::abs(position.spot - position.barrier) / first_move;
    return watched && distance < 10 ? exp(-distance * distance / 4) : 0;
}

// The share of each Greek that Heston's bumps and steps may get wrong, where no closed form shows
// it.
GreekValues heston_biases(const Position& position, const Bumps& bumps) {
    if (position.payoff == Payoff::vanilla || position.payoff == Payoff::digital) return {};
    // A wild variance is often near 0, and the price then bends over far less than its total vol.
    const double years = position.maturity;
    const double memory = std::min(years, 1 / position.kappa);
    const double wildness = position.xi * sqrt(years * memory) / smoothing_vol(position);
    const double wild = std::min(1e-4 * wildness * wildness, 1.0);

    // Vega is all in the reverting variance. Theta's bump changes the steps to the first date, and
    // the trapezoids' error there goes with the square of a step.
    const double trapezoid = trapezoid_bias(position, model_steps_of(position));
    const double in_variance = trapezoid * reverting_share(position);
    const double first_years = bumps.holds_dates ? years / steps_of(position) : years;
    const double early =
        mean_decay(position.kappa * first_years) / mean_decay(position.kappa * years);
    const double in_price = wild + in_variance / 2;
    return {in_price, in_price, in_price + trapezoid, wild + 2 * early * in_variance, in_price};
}

// `sizes` has each Greek's size, or its usual one if that is larger.
GreekValues biases(const Position& position, Arithmetic arithmetic, const Bumps& bumps,
                   const GreekValues& sizes) {
    GreekValues bias = bump_bias(position, arithmetic);
    if (position.model == Model::heston) {
        const GreekValues shares = heston_biases(position, bumps);
        for (std::size_t i = 0; i < bias.size(); ++i) bias.at(i) += shares.at(i) * sizes.at(i);
    }

    const double dates = steps_of(position);
    const double first_move = first_move_of(position);
    const double near = nearness(position, first_move);
    const double in_spot = 1 / (2 * bumps.scales[greek::delta] * first_move);
    const double in_time = dates / (2 * bumps.scales[greek::theta] * position.maturity);
    bias[greek::delta] += near * in_spot * in_spot / 6 * sizes[greek::delta];
    bias[greek::gamma] += near * in_spot * in_spot / 6 * sizes[greek::delta] / first_move;
    bias[greek::theta] += near * in_time * in_time / 3 * sizes[greek::theta];
    return bias;
}

// Rounding a price moves the payoff by delta times as much, and a lookback has two such prices. A
// bump of the drift is rounded again in every step. Rounding is a quarter of epsilon, on average.
GreekValues roundings(const Position& position, const Bumps& bumps, int steps,
                      const Valuation& found) {
    const bool lookback = position.payoff == Payoff::lookback;
    const double delta = lookback ? 0.5 : std::abs(found.greeks.value().delta.value);
    const double in_a_step = delta * std::abs(position.spot) + found.price;
    const double at_the_start = lookback ? 4 * in_a_step : in_a_step;
    GreekValues amounts{at_the_start, at_the_start, in_a_step * steps,
                        in_a_step * (bumps.holds_dates ? 1 : steps),
                        rate_moves_paths(position) ? in_a_step * steps : found.price};
    for (std::size_t i = 0; i < amounts.size(); ++i) amounts.at(i) *= bumps.scales.at(i) / 4;
    return amounts;
}

}  // namespace

GreekValues usual_greeks(const Position& position) {
    const double reach = spot_reach(position);
    const double years = position.maturity;
    const double total_vol = std::max(smoothing_vol(position), 1e-100);
    const double value = at_the_money * forward_terms(position).discount *
                         (position.payoff == Payoff::digital ? 1 : reach);
    return {value / reach, value / reach / reach, value * sqrt(years) / total_vol,
            value / (2 * years),
            value * years / (rate_moves_paths(position) ? std::min(total_vol, 1.0) : 1)};
}

std::array<GreekLimits, greek_count> greek_limits(const Position& position, Arithmetic arithmetic,
                                                  const Prepared& prepared,
                                                  const Valuation& found) {
    const Bumps bumps = bumps_of(position, arithmetic);
    const GreekValues usual = usual_greeks(position);
    GreekValues sizes{};
    for (int i = 0; i < greek_count; ++i) {
        sizes.at(i) =
            std::max(std::abs((found.greeks.value().*each_greek.at(i)).value), usual.at(i));
    }
    const GreekValues bias = biases(position, arithmetic, bumps, sizes);
    const GreekValues rounding = roundings(position, bumps, prepared.roundings, found);

    const RareEvent cliff = prepared.is_reweighted ? RareEvent{} : cliff_of(position);
    const double kink = kink_odds(position);
    // A path that ends at a high strike moves that many times as far as the spot does.
    const bool grows = position.model != Model::bachelier && position.strike > position.spot;
    const double slope = (grows ? position.strike / position.spot : 1) / at_the_money;

    std::array<GreekLimits, greek_count> limits{};
    for (int i = 0; i < greek_count; ++i) {
        GreekLimits& own = limits.at(i);
        if (bias.at(i) > 0) own.bias = std::ldexp(2, std::ilogb(bias.at(i)));
        own.rounding = rounding.at(i);
        if (i == greek::rho && !rate_moves_paths(position)) {  // rho is then -maturity * the price
            const bool is_barrier = position.payoff == Payoff::barrier;
            if (is_barrier) own.cliff = {cliff.size * position.maturity / 2, cliff.odds};
            continue;
        }
        // A lookback's whole path moves with the spot, and so keeps its extreme.
        if (i <= greek::gamma && position.payoff == Payoff::lookback) continue;
        own.kink = {usual.at(i) * slope, kink};
        own.cliff = {cliff.size * bumps.scales.at(i), cliff.odds * flipped_share};
    }
    // Gamma has all of a kink's change of slope within one bump.
    limits[greek::gamma].kink.size *= 2 * bumps.scales[greek::delta] * spot_reach(position);
    // A longer or a shorter time gains or loses a jump on a few paths.
    if (const RareEvent jump = jump_of(position); jump.odds > 0) {
        RareEvent& in_time = limits[greek::theta].cliff;
        in_time = {std::max(in_time.size, jump.size * bumps.scales[greek::theta]),
                   in_time.odds + position.jump_intensity / bumps.scales[greek::theta]};
    }
    return limits;
}

}  // namespace optmc
