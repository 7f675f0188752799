// Sizes the bumps for Greeks. A central difference errs by about a sixth of the square of its bump,
// measured against the distance over which the price bends. So each bump is a share of that
// distance, not of its field's value.
#include "pricing/position/bumps.hpp"

#include <algorithm>
#include <cmath>

#include "pricing/position/fields.hpp"
#include "pricing/position/prepare_walks.hpp"

namespace optmc {
namespace {

constexpr double spot_share = 0.04;  // larger than the rest, as gamma divides by its square
constexpr double other_share = 0.02;
constexpr double least_vol = 1e-4;  // keeps bumps well above rounding
constexpr double strong_drift = 4;  // in total vols

bool has_several_dates(const Position& position) {
    return has_dates(position.payoff, position.monitoring) && steps_of(position) > 1;
}

double spot_bump(const Position& position, Arithmetic arithmetic) {
    const double bump = spot_share * spot_reach(position);
    if (!Barrier::is_watched(position)) return bump;
    const double distance = std::abs(position.spot - position.barrier);
    if (position.monitoring == Monitoring::continuous) return std::min(bump, distance / 2);
    if (!includes(arithmetic, Correction::narrow_bumps)) return bump;
    // Near a discrete barrier the price bends over the move to the first date.
    const double bend = std::max(first_move_of(position), distance / 2);
    return bump > bend / 2 ? bend / 4 : bump;
}

// With the dates held, only the time to the first one changes. That time alone smooths what happens
// on that date, which matters to a lookback or a near barrier. An average has a third of the
// variance of the last price.
double smoothing_time(const Position& position, double first_years) {
    double years = position.payoff == Payoff::lookback ? 0 : position.maturity / 3;
    if (Barrier::is_watched(position)) {
        const double distance = (position.spot - position.barrier) / (2 * spot_reach(position));
        // Few paths cross a barrier within a bump, so it has at least a tenth of that time.
        return std::max(std::min(years, position.maturity * distance * distance), 5 * first_years);
    }
    return std::max(years, first_years);
}

double time_bump(const Position& position, Arithmetic arithmetic, bool holds_dates) {
    double bump = other_share * position.maturity;
    if (holds_dates) {
        const double first_years = position.maturity / steps_of(position);
        bump = std::min(other_share * smoothing_time(position, first_years), first_years / 2);
    }
    // A strong drift carries the price through its own deviation in a fraction of the time.
    const double drift = total_drift_of(position);
    const double deviation = std::max(smoothing_vol(position), least_vol);
    if (drift > strong_drift * deviation && includes(arithmetic, Correction::narrow_bumps)) {
        bump = std::min(bump, other_share * position.maturity * deviation / drift);
    }
    return bump;
}

// The scale of a rate bump, in rate times years. A rate that only discounts moves no payoff, and
// needs no large bump.
double rate_reach(const Position& position) {
    if (!rate_moves_paths(position)) return 0.05;
    return std::clamp(smoothing_vol(position), least_vol, 0.5);
}

Position with_field(Position position, double Position::*field, double value) {
    position.*field = value;
    return position;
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

double vol_of(const Position& position) {
    return position.model == Model::heston ? sqrt(position.v0) : position.vol;
}

Position with_vol(Position position, double vol) {
    if (position.model == Model::heston) {
        position.v0 = vol * vol;
    } else {
        position.vol = vol;
    }
    return position;
}

double smoothing_vol(const Position& position) {
    return position.vol > 0 ? position.vol * sqrt(position.maturity) : total_vol_of(position);
}

double spot_reach(const Position& position) {
    const double size = position.spot == 0 ? 1 : std::abs(position.spot);
    const double deviation = position.model == Model::bachelier
                                 ? smoothing_vol(position)
                                 : size * std::min(smoothing_vol(position), 1.0);
    return std::max(deviation, size * least_vol);
}

double first_move_of(const Position& position) {
    return spot_reach(position) / sqrt(static_cast<double>(steps_of(position)));
}

bool rate_moves_paths(const Position& position) {
    return position.model != Model::black76 && position.model != Model::bachelier;
}

void keep_todays_barrier_state(std::span<Walk> walks) {
    const auto* barrier = std::get_if<Barrier>(&walks[0].payoff);
    if (barrier == nullptr) return;
    for (Walk& walk : walks.subspan(1)) walk.payoff = *barrier;
}

bool prefer_likelihood_ratios(std::span<Walk> walks, int steps) {
    const auto* digital = std::get_if<Digital>(&walks[0].payoff);
    const Gaussian unbumped = last_model_price(walks[0], steps);
    const auto is_near = [&](const Walk& walk) {
        const double shift = last_model_price(walk, steps).mean - unbumped.mean;
        return shift * shift < unbumped.variance / 16;
    };
    if (digital == nullptr || !std::ranges::all_of(walks, is_near)) return false;
    for (Walk& walk : walks) {  // the first one's ratio is 1
        Digital weighted = *digital;
        weighted.reweighted = true;
        weighted.ratio = LikelihoodRatio::of(last_model_price(walk, steps), unbumped);
        walk.payoff = weighted;
        walk.model = walk.first_model = walks[0].model;
        walk.today = walks[0].today;
    }
    return true;
}

Bumps bumps_of(const Position& position, Arithmetic arithmetic, double share) {
    const double years = position.maturity;
    const bool holds_dates =
        has_several_dates(position) && includes(arithmetic, Correction::fixed_dates);
    const double spot = share * spot_bump(position, arithmetic);
    const double vol = vol_of(position);
    const double vol_bump = share * other_share * smoothing_vol(position) * one_over(sqrt(years));
    const double low_vol = std::max(vol - vol_bump, 0.0);
    const double time = share * time_bump(position, arithmetic, holds_dates);
    const double rate = share * other_share * rate_reach(position) * one_over(years);
    return {.positions = {with_field(position, &Position::spot, position.spot + spot),
                          with_field(position, &Position::spot, position.spot - spot),
                          with_vol(position, vol + vol_bump), with_vol(position, low_vol),
                          with_field(position, &Position::maturity, years + time),
                          with_field(position, &Position::maturity, years - time),
                          with_field(position, &Position::rate, position.rate + rate),
                          with_field(position, &Position::rate, position.rate - rate)},
            .scales = {1 / (2 * spot), 1 / spot / spot, one_over(vol + vol_bump - low_vol),
                       one_over(2 * time), one_over(2 * rate)},
            .holds_dates = holds_dates};
}

bool changes_bumps(Correction correction, const Position& position) {
    const Bumps without = bumps_of(position, last_without(correction));
    const Bumps with = bumps_of(position, last_without(correction) + 1);
    return with.holds_dates != without.holds_dates || with.scales != without.scales;
}

}  // namespace optmc
