#include "pricing/risk/legs.hpp"

#include <algorithm>
#include <cmath>

#include "optmc/names.hpp"
#include "optmc/risk.hpp"
#include "pricing/models/merton.hpp"
#include "pricing/position/forward.hpp"
#include "pricing/require.hpp"

namespace optmc {
namespace {

constexpr double most_mean_jumps = 500;
constexpr double negligible_weight = 1e-17;

// The amounts that a lognormal option exchanges, each weighted by its probability.
struct Exchange {
    double sign;
    double asset;
    double cash;
    double one;  // the value of a payment of 1, for a digital
    double log_moneyness;
    double total_vol;
};

Leg lognormal_leg(const Position& position, const Exchange& terms) {
    Leg leg =
        Leg::lognormal(terms.sign, terms.asset, terms.cash, terms.log_moneyness, terms.total_vol);
    if (position.payoff == Payoff::digital) {
        leg.kind = leg.kind == Leg::black ? Leg::black_digital : Leg::intrinsic_digital;
        leg.cash = terms.one;
    }
    return leg;
}

Leg normal_leg(const Position& position, const ForwardTerms& terms, double unit) {
    const bool digital = position.payoff == Payoff::digital;
    const double size = std::max(position.spot, std::abs(position.strike));
    if (terms.total_vol < Leg::least_vol * size) {
        const double scale = terms.sign / (digital ? size : unit);
        return {.kind = digital ? Leg::intrinsic_digital : Leg::intrinsic,
                .slope = scale * terms.asset,
                .intercept = -scale * terms.cash,
                .cash = terms.discount / unit};
    }
    return {.kind = digital ? Leg::normal_digital : Leg::normal,
            .slope = terms.sign * position.spot / terms.total_vol,
            .intercept = -terms.sign * position.strike / terms.total_vol,
            .cash = terms.discount * (digital ? 1 : terms.total_vol) / unit};
}

// With a strike of 0, a call is sure to deliver its asset or its cash, and a put nothing.
Leg sure_leg(const Position& position, const ForwardTerms& terms, double unit) {
    if (terms.sign < 0) return {.kind = Leg::linear};
    if (position.payoff == Payoff::digital) {
        return {.kind = Leg::linear, .intercept = terms.discount / unit};
    }
    return {.kind = Leg::linear, .slope = terms.asset / unit};
}

// Given n jumps the price is lognormal. The cash is weighted by the probability of n jumps, and the
// asset by that probability at an intensity multiplied by a jump's mean growth factor.
std::vector<Leg> merton_legs(const Position& position, Exchange terms) {
    const double growth = Merton::jump_growth(position);
    const double cash_jumps = position.jump_intensity * position.maturity;
    const double asset_jumps = cash_jumps * exp(growth);
    const double variance = terms.total_vol * terms.total_vol;
    double cash_weight = exp(-cash_jumps);
    double asset_weight = exp(-asset_jumps);
    std::vector<Leg> legs;
    for (int n = 0;; ++n) {
        if (std::max(cash_weight, asset_weight) > negligible_weight) {
            const double of_jumps = n * position.jump_vol * position.jump_vol;
            legs.push_back(lognormal_leg(
                position,
                {.sign = terms.sign,
                 .asset = terms.asset * asset_weight,
                 .cash = terms.cash * cash_weight,
                 .one = terms.one * cash_weight,
                 .log_moneyness = terms.log_moneyness + n * growth + (cash_jumps - asset_jumps),
                 .total_vol = sqrt(variance + of_jumps)}));
            if (of_jumps > 0) legs.back().jump_share = of_jumps / (variance + of_jumps);
        } else if (n > std::max(cash_jumps, asset_jumps)) {
            return legs;
        }
        cash_weight *= cash_jumps / (n + 1);
        asset_weight *= asset_jumps / (n + 1);
    }
}

}  // namespace

std::vector<Leg> legs_of(const Position& position, double years, double unit) {
    Position later = position;
    later.maturity = years;
    const ForwardTerms terms = forward_terms(later);
    if (position.model == Model::bachelier) return {normal_leg(later, terms, unit)};
    if (position.strike == 0) return {sure_leg(later, terms, unit)};

    // A digital's asset and cash only decide whether it pays, so any unit will do for them.
    const double price_unit = position.payoff == Payoff::digital ? position.strike : unit;
    const Exchange exchange{.sign = terms.sign,
                            .asset = terms.asset / price_unit,
                            .cash = terms.cash / price_unit,
                            .one = terms.discount / unit,
                            .log_moneyness = ln(position.spot / position.strike) +
                                             (position.rate - terms.yield) * years,
                            .total_vol = terms.total_vol};
    if (position.model == Model::merton) return merton_legs(later, exchange);
    return {lognormal_leg(later, exchange)};
}

double largest_amount(const Position& position, double growth) {
    const ForwardTerms terms = forward_terms(position);
    const double discount = std::max(terms.discount, 1.0);
    if (position.payoff == Payoff::digital) return discount;
    return std::max({position.spot * growth * std::max(terms.yield_factor, 1.0),
                     std::abs(position.strike) * discount,
                     position.model == Model::bachelier ? terms.total_vol * discount : 0});
}

bool has_legs(const Position& position) {
    return position.exercise == Exercise::european && position.payoff <= Payoff::digital &&
           position.model != Model::heston && position.model != Model::local_vol;
}

void validate_for_risk(const Position& position, std::uint32_t /*horizon_days*/) {
    if (has_legs(position)) return validate_legs(position);
    validate(position);
    const auto refuse_field = [](const char* field, std::string_view name) {
        throw InputError(field, fmt::format("{} has no closed form in the horizon's spot and vol "
                                            "alone, so risk revalues it by a table",
                                            name));
    };
    if (position.exercise != Exercise::european)
        refuse_field("exercise", name_of(position.exercise));
    if (position.payoff > Payoff::digital) refuse_field("payoff", name_of(position.payoff));
    refuse_field("model", name_of(position.model));
}

void validate_legs(const Position& position) {
    validate(position);
    require(position.spot >= 1e-100 && position.spot <= 1e100, "spot", position.spot,
            "a spot from 1e-100 to 1e100, as the moves of risk are lognormal");
    require(position.model == Model::bachelier || position.strike == 0 ||
                (position.strike >= 1e-100 && position.strike <= 1e100),
            "strike", position.strike, "0, or a strike from 1e-100 to 1e100");
    if (position.model == Model::merton) {
        const double jumps = position.jump_intensity * position.maturity;
        require(jumps * exp(Merton::jump_growth(position)) <= most_mean_jumps, "jump_intensity",
                position.jump_intensity,
                "fewer or smaller jumps, whose series is short enough to sum");
    }
}

}  // namespace optmc
