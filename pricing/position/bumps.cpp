// Sizes the bumps for Greeks. A central difference errs by about a sixth of the square of its bump,
// measured against the distance over which the price bends. So each bump is a share of that
// distance, not of its field's value.
#include "pricing/position/bumps.hpp"

#include <algorithm>
#include <cmath>

#include "pricing/position/prepare_walks.hpp"

namespace optmc {
namespace {

constexpr double spot_share = 0.04;  // larger than the rest, as gamma divides by its square
constexpr double other_share = 0.02;
constexpr double least_vol = 1e-4;  // keeps bumps well above rounding

// The total vol that smooths the payoff's kink. Jumps are too rare to do so, and count only if
// there is no diffusion.
double smoothing_vol(const Position& position) {
    return position.vol > 0 ? position.vol * sqrt(position.maturity) : total_vol_of(position);
}

double spot_bump(const Position& position) {
    const double size = position.spot == 0 ? 1 : std::abs(position.spot);
    const double deviation = position.model == Model::bachelier
                                 ? smoothing_vol(position)
                                 : size * std::min(smoothing_vol(position), 1.0);
    const double bump = spot_share * std::max(deviation, size * least_vol);
    const bool kinked =
        position.payoff == Payoff::barrier && position.monitoring == Monitoring::continuous;
    if (!kinked || Barrier::is_hit_today(position)) return bump;
    return std::min(bump, std::abs(position.spot - position.barrier) / 2);
}

// The scale of a rate bump, in rate times years. A rate that only discounts moves no payoff, and
// needs no large bump.
double rate_reach(const Position& position) {
    if (position.model == Model::black76 || position.model == Model::bachelier) return 0.05;
    return std::clamp(smoothing_vol(position), least_vol, 0.5);
}

Position with_vol(Position position, double vol) {
    if (position.model == Model::heston) {
        position.v0 = vol * vol;
    } else {
        position.vol = vol;
    }
    return position;
}

Position with_field(Position position, double Position::*field, double value) {
    position.*field = value;
    return position;
}

double one_over(double width) {
    return width == 0 ? 0 : 1 / width;
}

// The last model price's distribution if the model makes it normal. Otherwise the variance is 0.
Gaussian last_model_price(const Walk& walk, int steps) {
    if (const auto* model = std::get_if<Lognormal>(&walk.model)) {
        return {walk.today.model_price + steps * model->drift, steps * model->variance};
    }
    const auto* model = std::get_if<Bachelier>(&walk.model);
    return {walk.today.model_price,
            model != nullptr ? steps * model->diffusion * model->diffusion : 0};
}

}  // namespace

void keep_todays_barrier_state(std::span<Walk> walks) {
    const auto* barrier = std::get_if<Barrier>(&walks[0].payoff);
    if (barrier == nullptr) return;
    for (Walk& walk : walks.subspan(1)) walk.payoff = *barrier;
}

void prefer_likelihood_ratios(std::span<Walk> walks, int steps) {
    const auto* digital = std::get_if<Digital>(&walks[0].payoff);
    const Gaussian unbumped = last_model_price(walks[0], steps);
    const auto is_near = [&](const Walk& walk) {
        const double shift = last_model_price(walk, steps).mean - unbumped.mean;
        return shift * shift < unbumped.variance / 16;
    };
    if (digital == nullptr || !std::ranges::all_of(walks, is_near)) return;
    for (Walk& walk : walks.subspan(1)) {
        Digital weighted = *digital;
        weighted.reweighted = true;
        weighted.ratio = LikelihoodRatio::of(last_model_price(walk, steps), unbumped);
        walk.payoff = weighted;
        walk.model = walks[0].model;
        walk.today = walks[0].today;
    }
}

Bumps bumps_of(const Position& position) {
    const double years = position.maturity;
    const double spot = spot_bump(position);
    const double vol = position.model == Model::heston ? sqrt(position.v0) : position.vol;
    const double vol_bump = other_share * smoothing_vol(position) * one_over(sqrt(years));
    const double low_vol = std::max(vol - vol_bump, 0.0);
    const double time = other_share * years;
    const double rate = other_share * rate_reach(position) * one_over(years);
    return {.positions = {with_field(position, &Position::spot, position.spot + spot),
                          with_field(position, &Position::spot, position.spot - spot),
                          with_vol(position, vol + vol_bump), with_vol(position, low_vol),
                          with_field(position, &Position::maturity, years + time),
                          with_field(position, &Position::maturity, years - time),
                          with_field(position, &Position::rate, position.rate + rate),
                          with_field(position, &Position::rate, position.rate - rate)},
            .scales = {1 / (2 * spot), 1 / spot / spot, one_over(vol + vol_bump - low_vol),
                       one_over(2 * time), one_over(2 * rate)}};
}

}  // namespace optmc
