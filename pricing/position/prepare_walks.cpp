#include "pricing/position/prepare_walks.hpp"

#include <algorithm>
#include <cmath>

#include "optmc/names.hpp"
#include "pricing/position/bumps.hpp"
#include "pricing/position/forward.hpp"
#include "pricing/position/rare_paths.hpp"
#include "pricing/position/steps.hpp"

namespace optmc {
namespace {

constexpr std::size_t lognormal_models = 3;
static_assert(std::variant_size_v<AnyModel> == names<Model>.size() - lognormal_models + 1);
static_assert(std::variant_size_v<AnyPayoff> == static_cast<std::size_t>(Payoff::basket));

// Returns use(std::type_identity<T>), for the variant's type T at `index`.
template <class Variant, std::size_t Index = 0, class Use>
auto with_type(std::size_t index, Use use) {
    if constexpr (Index + 1 < std::variant_size_v<Variant>) {
        if (index != Index) return with_type<Variant, Index + 1>(index, use);
    }
    return use(std::type_identity<std::variant_alternative_t<Index, Variant>>{});
}

template <class Use>
auto with_model(const Position& position, Use use) {
    const auto number = static_cast<std::size_t>(position.model);
    return with_type<AnyModel>(std::max(number + 1, lognormal_models) - lognormal_models, use);
}

template <class Use>
auto with_payoff(const Position& position, Use use) {
    return with_type<AnyPayoff>(static_cast<std::size_t>(position.payoff), use);
}

bool is_logarithmic(const Position& position) {
    return with_model(position, []<class M>(std::type_identity<M>) { return M::logarithmic; });
}

// The frame of a position that may be bumped. It keeps the unbumped position's steps and unit.
Frame frame_of(const Position& position, const Position& unbumped, double price_unit) {
    const auto dates = static_cast<int>(steps_of(unbumped));
    return {.price_unit = price_unit,
            .logarithmic = is_logarithmic(position),
            .dates = dates,
            .step_years = position.maturity / (dates * substeps_of(unbumped)),
            .carry = position.rate - forward_terms(position).yield};
}

AnyModel model_of(const Position& position, const Frame& frame) {
    return with_model(
        position, [&]<class M>(std::type_identity<M>) { return AnyModel{M::of(position, frame)}; });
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
    const AnyPayoff payoff = with_payoff(position, [&]<class P>(std::type_identity<P>) {
        return AnyPayoff{P::of(position, frame)};
    });
    return {.model = model,
            .first_model = longer != 0 ? model_of(position, first_frame) : model,
            .payoff = payoff,
            .control = {},
            .today = {.model_price = frame.model_price(position.spot),
                      .variance = std::isnan(position.v0) ? 0 : position.v0},
            .weight = exp(unbumped.rate * unbumped.maturity - position.rate * position.maturity),
            .substeps = substeps_of(unbumped),
            .first_steps = longer != 0 ? substeps_of(unbumped) : 0,
            .model_normals = std::visit([](const auto& one) { return one.normals; }, model),
            .payoff_normals = std::visit([](const auto& one) { return one.normals(); }, payoff),
            .logarithmic = frame.logarithmic,
            .controlled = false};
}

struct NoDraws {
    static double for_model(int /*normal*/, int /*path*/) { return 0; }
    static double for_payoff(int /*normal*/, int /*path*/) { return 0; }
};

void walk_straight(Prepared& prepared, const Walked& recipe, int steps) {
    std::array<double, Walked::most_walks> payoffs{};
    double control = 0;
    for (int bump = 0; bump < recipe.walks(); ++bump) {
        const Walk& walk = prepared.walks[bump];
        WalkState<double, 1> state{};
        walk.start(state);
        for (int step = 0; step < steps; ++step) walk.advance(state, NoDraws{}, step);
        payoffs[bump] = walk.payoffs(state)[0];
        if (walk.controlled) control = walk.controls(state)[0];
    }
    recipe.each_channel([&](int bump) { return payoffs[bump]; }, control,
                        [&](int channel, double value) { prepared.typical[channel] = value; });
}

// The total vol of a lognormal with the same second moment as the asset. Rare upward jumps add far
// more to that than to the log price's variance, but add nothing to a put's variance.
double vol_of_square(const Position& position) {
    const bool capped = position.type == OptionType::put && position.payoff != Payoff::lookback;
    if (position.model != Model::merton || capped) return total_vol_of(position);
    const double growth = exp(Merton::jump_growth(position));
    const double excess =
        growth * growth * exp(position.jump_vol * position.jump_vol) - 2 * growth + 1;
    return sqrt((position.vol * position.vol + position.jump_intensity * max(excess, 0.0)) *
                position.maturity);
}

// No price on any date is likely to be far above this.
double largest_price(const Position& position, const ForwardTerms& terms) {
    const double strike = std::isnan(position.strike) ? 0 : position.strike;
    return std::max({std::abs(position.spot), std::abs(terms.asset / terms.discount),
                     std::abs(strike), is_logarithmic(position) ? 0 : total_vol_of(position),
                     0x1p-1000});
}

}  // namespace

double total_vol_of(const Position& position) {
    return with_model(position,
                      [&]<class M>(std::type_identity<M>) { return M::total_vol(position); });
}

double total_drift_of(const Position& position) {
    const double compensation =
        position.model == Model::merton
            ? position.jump_intensity * (exp(Merton::jump_growth(position)) - 1)
            : 0;
    return std::abs(position.rate - forward_terms(position).yield - compensation) *
           position.maturity;
}

double model_distance(const Position& position, double from, double to) {
    if (!is_logarithmic(position)) return to - from;
    return ln(std::max(to, 0x1p-1000)) - ln(from);
}

Shape walked_shape(const Position& position) {
    const Walk walk = walk_of(position, position, 1);
    return {.walked = true,
            .steps = model_steps_of(position),
            .normals = walk.model_normals + walk.payoff_normals};
}

Prepared prepare_walks(const Position& position, Estimation estimation) {
    const ForwardTerms terms = forward_terms(position);
    const double largest = largest_price(position, terms);
    const double price_unit = std::ldexp(1, std::ilogb(largest));
    const auto [pays_cash, control] = with_payoff(position, []<class P>(std::type_identity<P>) {
        return std::pair{P::pays_cash, P::control};
    });
    const double moves = std::min(price_deviation(position), largest) / price_unit;
    const double total_vol = is_logarithmic(position) && !pays_cash ? vol_of_square(position) : 0;
    const int steps = model_steps_of(position);
    const Walked recipe{estimation};

    Prepared prepared{.recipe = recipe,
                      .walks = {walk_of(position, position, price_unit)},
                      .unit = terms.discount * (pays_cash ? 1 : price_unit),
                      .spread = pays_cash ? 1 : moves,
                      .size = terms.discount * (pays_cash ? 1 : largest),
                      .total_vol = total_vol,
                      .reach = 2 * total_vol,
                      .is_binary = position.payoff == Payoff::digital,
                      .roundings = steps};
    prepared.cliff = cliff_of(position).in_units_of(prepared.unit);
    prepared.jumps = {jump_of(position).in_units_of(prepared.unit),
                      paying_jump_of(position).in_units_of(prepared.unit)};
    if (estimation.control_variate) {
        const KnownControl known =
            known_control(control, position, frame_of(position, position, price_unit));
        prepared.walks[0].control = known.payoff;
        prepared.walks[0].controlled = true;
        prepared.control_mean = known.mean;
        prepared.control_always_differs =
            position.payoff == Payoff::asian && is_lognormal(position.model);
    }
    if (estimation.greeks) {
        const Bumps bumps = bumps_of(position, estimation.arithmetic);
        const Position& unbumped = position;
        for (const Position& nearby : bumps.positions) {
            prepared.walks.push_back(walk_of(nearby, unbumped, price_unit, bumps.holds_dates));
        }
        keep_todays_barrier_state(prepared.walks);
        prefer_likelihood_ratios(prepared.walks, steps);
        for (int i = 0; i < greek_count; ++i) {
            prepared.greeks[i] = {recipe.first_greek() + i, prepared.unit * bumps.scales[i]};
        }
    }
    walk_straight(prepared, recipe, steps);
    return prepared;
}

}  // namespace optmc
