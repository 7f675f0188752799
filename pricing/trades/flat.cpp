#include "pricing/trades/flat.hpp"

#include <cmath>

#include "optmc/names.hpp"
#include "pricing/position/bumps.hpp"
#include "pricing/position/fields.hpp"
#include "pricing/require.hpp"
#include "pricing/trades/checks.hpp"
#include "rng/math/exp.hpp"

namespace optmc {
namespace {

// `forwards` has the dividends up to the expiry, and `years` is Trade::market_years.
CarryEffects carry_effects(const Position& flat, const Forwards& forwards, double years) {
    const double expiry = flat.maturity * years;
    const double rate = forwards.rate.zero_rate(0);
    const double yield = forwards.yield.zero_rate(0);
    CarryEffects effects;
    if (expiry > 0)
        effects.theta_by_rho = (forwards.rate.zero_rate(expiry) - rate) * years / flat.maturity;
    if (!rate_moves_paths(flat)) return effects;
    const double pure = forwards.pure_spot();
    effects.theta_by_delta = years * ((yield - forwards.yield.zero_rate(expiry)) * pure -
                                      (rate - yield) * (forwards.spot - pure));
    for (const auto& [time, amount] : forwards.dividends)
        effects.rho_by_delta += time / years * amount * exp(-forwards.growth(time));
    return effects;
}

FlatEquivalent of_linear(const Trade& trade, const MarketIndex& market, const AssetMove& move) {
    const LinearType type = trade.linear_type.value();
    if (trade.contract || trade.position.payoff != Payoff::vanilla ||
        trade.position.exercise != Exercise::european || trade.position.type != OptionType::call ||
        asset_count_of(trade) > 1) {
        refuse("type", fmt::format("a {} with an option's terms", name_of(type)),
               "one underlying, and no put, payoff, exercise or contract; the quantity carries the "
               "sign");
    }
    const AssetMarket asset = asset_market(stand_in_for(trade), trade, market, 0, move);
    const Position& flat = asset.flat;
    const double expiry = flat.maturity * trade.market_years;
    const Forwards forwards = asset.forwards_to(expiry);
    const double rate = forwards.rate.zero_rate(0) * trade.market_years;
    const double carry = rate - forwards.yield.zero_rate(0) * trade.market_years;
    const bool is_discounted = type == LinearType::forward;
    const double weight = is_discounted ? forwards.discount(expiry) : 1;

    const double price = weight * (forwards.forward(expiry) - flat.strike);
    const double delta = weight * exp(forwards.growth(expiry));
    double theta = -carry * delta * forwards.spot;
    double rho = 0;
    if (rate_moves_paths(flat)) {
        rho = delta * (flat.maturity * forwards.pure_spot() +
                       carry_effects(flat, forwards, trade.market_years).rho_by_delta);
    }
    if (is_discounted) {
        theta += rate * price;
        rho -= flat.maturity * price;
    }
    return {flat, {.linear = CertainFigures{price + 0.0, {delta, 0, 0, theta + 0.0, rho + 0.0}}}};
}

}  // namespace

void CarryEffects::add_to_estimates(Greeks& greeks) const {
    const auto add = [](Greek& sum, double weight, const Greek& term) {
        if (weight == 0) return;
        sum.value += weight * term.value;
        if (sum.std_error) *sum.std_error += std::abs(weight) * term.std_error.value_or(0);
    };
    add(greeks.theta, theta_by_rho, greeks.rho);
    add(greeks.theta, theta_by_delta, greeks.delta);
    add(greeks.rho, rho_by_delta, greeks.delta);
}

void CarryEffects::add_to_closed_forms(Greeks& greeks) const {
    const std::optional<double> delta = greeks.delta.closed_form;
    std::optional<double>& theta = greeks.theta.closed_form;
    std::optional<double>& rho = greeks.rho.closed_form;
    if (!delta || !theta || !rho) return;
    GreekValues values{*delta, 0, 0, *theta, *rho};
    add_to(values);
    theta = values[3];
    rho = values[4];
}

void CarryEffects::add_to(GreekValues& greeks) const {
    auto& [delta, gamma, vega, theta, rho] = greeks;
    theta += theta_by_rho * rho + theta_by_delta * delta;
    rho += rho_by_delta * delta;
}

std::optional<FlatEquivalent> twin_of(const Trade& trade, const MarketIndex& market,
                                      const AssetMove& move) {
    Position position = trade.position;
    if (trade.contract || is_contract(position.payoff) || position.exercise != Exercise::european)
        return std::nullopt;
    if (!trade.dates.empty() || has_summary(trade)) position.steps = 1;
    const AssetMarket asset = asset_market(position, trade, market, 0, move);
    if (position.model == Model::local_vol) return std::nullopt;

    const double expiry = position.maturity * trade.market_years;
    const Forwards forwards = asset.forwards_to(expiry);
    FlatEquivalent twin{asset.flat, {.warnings = asset.warnings(trade, market)}};
    if (position.payoff == Payoff::vanilla || position.payoff == Payoff::digital) {
        if (!forwards.dividends.empty() && trade.dividend_model == DividendModel::spot)
            return std::nullopt;
        twin.position.spot = forwards.pure_spot();
        twin.beyond.carry = carry_effects(asset.flat, forwards, trade.market_years);
        return twin;
    }
    const bool is_flat =
        forwards.rate.is_flat() && forwards.yield.is_flat() && forwards.dividends.empty();
    const bool has_own_dates =
        !trade.dates.empty() &&
        (has_dates(position.payoff, position.monitoring) || trade.dates[0] <= same_time);
    const bool is_new = trade.start.value_or(0) == 0 && !has_summary(trade);
    if (!is_flat || has_own_dates || !is_new || trade.rebate != 0) return std::nullopt;
    return twin;
}

std::optional<FlatEquivalent> as_position(const Trade& trade, const MarketIndex& market,
                                          const AssetMove& move) {
    const bool has_lists = !trade.dates.empty() || trade.substeps || !trade.terms.empty() ||
                           !trade.weights.empty() || !trade.initial.empty();
    if (!trade.linear_type && (trade.contract || is_contract(trade.position.payoff) || has_lists))
        return std::nullopt;
    check_members(trade);
    return trade.linear_type ? of_linear(trade, market, move) : twin_of(trade, market, move);
}

}  // namespace optmc
