#include "pricing/position/prepare_walks.hpp"

#include <algorithm>
#include <cmath>

#include "pricing/position/bumps.hpp"
#include "pricing/position/forward.hpp"
#include "pricing/position/rare_paths.hpp"
#include "pricing/position/steps.hpp"
#include "pricing/program/evaluate.hpp"

namespace optmc {
namespace {

// The frame of a position that may be bumped. It keeps the unbumped position's steps and unit.
Frame frame_of(const Position& position, const Position& unbumped, double price_unit) {
    const auto dates = static_cast<int>(steps_of(unbumped));
    return {.price_unit = price_unit,
            .logarithmic = is_logarithmic(position.model),
            .dates = dates,
            .step_years = position.maturity / (dates * substeps_of(unbumped)),
            .carry = carry_of(position)};
}

// If `holds_dates`, a change of maturity goes wholly into the time to the first date.
Walk walk_of(const Position& position, const Position& unbumped, double price_unit,
             bool holds_dates = false) {
    Frame frame = frame_of(position, unbumped, price_unit);
    Frame first_frame = frame;
    const double longer = holds_dates ? position.maturity - unbumped.maturity : 0;
    if (longer != 0) {
        frame.step_years = frame_of(unbumped, unbumped, price_unit).step_years;
        first_frame.step_years = frame.step_years + longer / substeps_of(unbumped);
    }
    const AnyModel model = model_of(position, frame);
    return {.model = model,
            .first_model = longer != 0 ? model_of(position, first_frame) : model,
            .payoff = payoff_of(position, frame),
            .today = {.model_price = frame.model_price(position.spot),
                      .variance = std::isnan(position.v0) ? 0 : position.v0},
            .weight = exp(unbumped.rate * unbumped.maturity - position.rate * position.maturity)};
}

// Such a position's outcome follows the sum of its normals.
int direction_of(const Position& position) {
    const bool by_sum = is_lognormal(position.model) || position.model == Model::bachelier;
    const bool by_last = position.payoff == Payoff::vanilla || position.payoff == Payoff::digital;
    return by_sum && by_last ? static_cast<int>(sign_of(position)) : 0;
}

// No price on any date is likely to be far above this.
double largest_price(const Position& position, const ForwardTerms& terms) {
    const double strike = std::isnan(position.strike) ? 0 : position.strike;
    return std::max({std::abs(position.spot), std::abs(terms.asset / terms.discount),
                     std::abs(strike), is_logarithmic(position.model) ? 0 : total_vol_of(position),
                     0x1p-1000});
}

}  // namespace

// Rare upward jumps add far more to it than to the log price's variance, but add nothing to a put's
// variance.
double vol_of_square(const Position& position) {
    const bool capped = position.type == OptionType::put && position.payoff != Payoff::lookback;
    if (position.model != Model::merton || capped) return total_vol_of(position);
    const double growth = exp(Merton::jump_growth(position));
    const double excess =
        growth * growth * exp(position.jump_vol * position.jump_vol) - 2 * growth + 1;
    return sqrt((position.vol * position.vol + position.jump_intensity * max(excess, 0.0)) *
                position.maturity);
}

double total_drift_of(const Position& position) {
    const double compensation =
        position.model == Model::merton
            ? position.jump_intensity * (exp(Merton::jump_growth(position)) - 1)
            : 0;
    return std::abs(carry_of(position) - compensation) * position.maturity;
}

double model_distance(const Position& position, double from, double to) {
    if (!is_logarithmic(position.model)) return to - from;
    return ln(std::max(to, 0x1p-1000)) - ln(from);
}

Shape walked_shape(const Position& position, Estimation estimation) {
    const Walk walk = walk_of(position, position, 1);
    const bool watches =
        std::visit([](const auto& one) { return one.is_continuous(); }, walk.payoff);
    return {.programmed = true,
            .steps = model_steps_of(position),
            .normals = normals_of(walk.model) + (watches ? 1 : 0),
            .walks = estimation.greeks ? bump::count : 1};
}

Prepared prepare_walks(const Position& position, Estimation estimation,
                       const ProgramSource& source) {
    const ForwardTerms terms = forward_terms(position);
    const double largest = largest_price(position, terms);
    const double price_unit = std::ldexp(1, std::ilogb(largest));
    std::vector<Walk> walks{walk_of(position, position, price_unit)};
    const auto [pays_cash, control] = std::visit(
        []<class P>(const P& /*payoff*/) {
            return std::pair{P::pays_cash, P::control};
        },
        walks[0].payoff);
    const double moves = std::min(price_deviation(position), largest) / price_unit;
    const double total_vol =
        is_logarithmic(position.model) && !pays_cash ? vol_of_square(position) : 0;
    const int steps = model_steps_of(position);
    const Programmed recipe{estimation};
    WalkPlan plan{.recipe = recipe,
                  .control = {},
                  .dates = static_cast<int>(steps_of(position)),
                  .substeps = substeps_of(position)};

    Prepared prepared{.recipe = recipe,
                      .unit = terms.discount * (pays_cash ? 1 : price_unit),
                      .spread = pays_cash ? 1 : moves,
                      .size = terms.discount * (pays_cash ? 1 : largest),
                      .total_vol = total_vol,
                      .reach = 2 * total_vol,
                      .is_binary = position.payoff == Payoff::digital,
                      .direction = direction_of(position),
                      .roundings = steps};
    prepared.cliff = cliff_of(position).in_units_of(prepared.unit);
    prepared.jumps = {jump_of(position).in_units_of(prepared.unit),
                      paying_jump_of(position).in_units_of(prepared.unit)};
    if (estimation.control_variate) {
        const KnownControl known =
            known_control(control, position, frame_of(position, position, price_unit));
        plan.control = known.payoff;
        prepared.control_mean = known.mean;
        prepared.control_always_differs =
            position.payoff == Payoff::asian && is_lognormal(position.model);
    }
    if (estimation.greeks) {
        const Bumps bumps = bumps_of(position, estimation.arithmetic);
        const Position& unbumped = position;
        for (const Position& nearby : bumps.positions) {
            walks.push_back(walk_of(nearby, unbumped, price_unit, bumps.holds_dates));
        }
        keep_todays_barrier_state(walks);
        prepared.is_reweighted = prefer_likelihood_ratios(walks, steps);
        for (int i = 0; i < greek_count; ++i) {
            prepared.greeks[i] = {recipe.first_greek() + i, prepared.unit * bumps.scales[i]};
        }
    }
    prepared.path = path_program(record_position(plan, walks), source);
    std::ranges::copy(
        evaluate(prepared.path, recipe.outputs(), [](std::size_t /*draw*/) { return 0.0; }),
        prepared.typical.begin());
    return prepared;
}

}  // namespace optmc
