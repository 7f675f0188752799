#include "pricing/sensitivities/inputs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "pricing/payoffs/barrier.hpp"
#include "pricing/position/bumps.hpp"

namespace optmc {
namespace {

constexpr double no_bound = std::numeric_limits<double>::infinity();
constexpr double least_size = 0.05;

// Heston's step divides by xi, and below this the terms of its derivative cancel.
constexpr double least_xi = 1e-3;

// Beyond this the step's own noise, which is a root of 1 - rho^2, has no usable derivative.
constexpr double most_rho = 0.9999;

double rate_size(const Position& asset) {
    return std::clamp(smoothing_vol(asset), 1e-3, 0.5) / std::max(asset.maturity, 1 / 365.0);
}

Input input_for(const PositionField& field, const Position& flat) {
    const double value = field.member.get(flat).value();
    Input input{.term = &field,
                .size = std::max(std::abs(value), least_size),
                .room_below = value,
                .room_above = no_bound,
                .row = {.input = std::string{field.name}}};
    const bool is_rate = input.is("dividend") || input.is("foreign_rate");
    if (is_rate || input.is("spot") || input.is("jump_mean")) input.room_below = no_bound;
    if (is_rate) input.size = rate_size(flat);
    if (input.is("spot")) input.size = spot_reach(flat);
    if (input.is("xi")) input.size = value;
    if (input.is("rho")) {
        input.room_below = 1 + value;
        input.room_above = 1 - value;
    }
    return input;
}

// A move of the spot neither hits the barrier nor undoes today's hit.
void keep_off_barrier(const Position& position, double spot, Input& input) {
    const bool is_below =
        Barrier::is_up(position) ? spot < position.barrier : spot <= position.barrier;
    (is_below ? input.room_above : input.room_below) = std::abs(spot - position.barrier) / 2;
}

}  // namespace

Diagnostic left_out(std::string message) {
    return {.code = "no-sensitivity", .field = "sensitivities", .message = std::move(message)};
}

// A surface is fitted on the forwards to all its expiries, so later inputs count too.
TradeInputs::TradeInputs(const Trade& of, const MarketIndex& market) : trade(of) {
    double horizon = trade.position.maturity * trade.market_years;
    double size = no_bound;
    for (std::size_t i = 0; i < asset_count_of(trade); ++i) {
        const AssetMarket& asset =
            assets.emplace_back(asset_market(stand_in_for(trade), trade, market, i));
        if (asset.surface) horizon = no_bound;
        size = std::min(size, rate_size(asset.flat));
    }
    for (std::size_t i = 0; i < assets.size(); ++i) add_own(i, horizon);
    if (assets[0].forwards.rate.is_flat()) {
        list.push_back({.kind = Input::flat_rate,
                        .size = size,
                        .room_below = no_bound,
                        .room_above = no_bound,
                        .row = {.input = "rate", .currency = trade.currency}});
    }
    add_pillars(assets[0].forwards.rate, market, horizon, size);
    for (const AssetMarket& asset : assets)
        add_pillars(asset.forwards.yield, market, horizon, size);
}

std::string TradeInputs::name_of(std::size_t asset) const {
    return trade.underlyings.empty() ? trade.underlying : trade.underlyings[asset];
}

void TradeInputs::add_own(std::size_t asset, double horizon) {
    const AssetMarket& own = assets[asset];
    const auto add = [&](Input input) {
        input.asset = asset;
        input.row.underlying = name_of(asset);
        list.push_back(std::move(input));
    };
    for (const PositionField* field : market_fields_of(own.flat)) {
        Input input = input_for(*field, own.flat);
        if (input.is("spot") && trade.position.payoff == Payoff::barrier)
            keep_off_barrier(trade.position, own.flat.spot, input);
        if (input.is("vol") && own.surface) input.kind = Input::surface_vol;
        if (input.is("xi") && own.flat.xi < least_xi) {
            warnings.push_back(
                left_out(fmt::format("there is no sensitivity to an xi of {}: it needs {} or more",
                                     own.flat.xi, least_xi)));
        } else if (input.is("rho") && std::abs(own.flat.rho) > most_rho) {
            warnings.push_back(left_out(fmt::format(
                "there is no sensitivity to a rho of {0}: it needs one from -{1} to {1}",
                own.flat.rho, most_rho)));
        } else if (!(input.is("foreign_rate") && !own.forwards.yield.is_flat()) &&
                   !(input.is("vol") &&
                     (trade.position.model == Model::local_vol || trade.linear_type))) {
            add(std::move(input));
        }
    }
    const std::vector<CashDividend>& dividends = own.forwards.dividends;
    for (std::size_t i = 0; i < dividends.size() && dividends[i].time <= horizon + same_time; ++i) {
        if (i > 0 && dividends[i].time == dividends[i - 1].time) continue;
        add({.kind = Input::cash_dividend,
             .index = i,
             .size = spot_reach(own.flat),
             .room_below = dividends[i].amount,
             .room_above = no_bound,
             .row = {.input = "cash_dividend", .maturity = dividends[i].time}});
    }
}

void TradeInputs::add_pillars(const Rates& curve, const MarketIndex& market, double horizon,
                              double size) {
    const auto has_it = [&](const Input& one) { return one.curve.has_curve_of(curve); };
    if (std::ranges::any_of(list, has_it)) return;
    const std::span<const double> times = curve.pillar_times();
    for (std::size_t i = 0; i < times.size() && (i == 0 || times[i - 1] < horizon); ++i) {
        list.push_back(
            {.kind = Input::pillar,
             .index = i,
             .curve = curve,
             .size = size,
             .room_below = no_bound,
             .room_above = no_bound,
             .row = {
                 .input = "rate", .currency = market.currency_of(curve), .maturity = times[i]}});
    }
}

void TradeInputs::move(const Input& input, double by, AssetMarket& asset) const {
    Position& flat = asset.flat;
    Forwards& forwards = asset.forwards;
    const double years = trade.market_years;
    const auto move_pillar = [&](Rates& rates) {
        const double expiry = flat.maturity * years;
        const double before = rates.zero_rate(expiry);
        if (rates.has_curve_of(input.curve)) rates = rates.with_pillar_shifted(input.index, by);
        return (rates.zero_rate(expiry) - before) * years;
    };
    switch (input.kind) {
        case Input::field:
        case Input::surface_vol:
            input.term->member.set(flat, input.term->member.get(flat).value() + by);
            if (input.is("spot")) forwards.spot = flat.spot;
            if (input.is("dividend") || input.is("foreign_rate"))
                forwards.yield = forwards.yield.shifted(by / years);
            return;
        case Input::cash_dividend: forwards.dividends[input.index].amount += by; return;
        case Input::flat_rate:
            flat.rate += by;
            forwards.rate = forwards.rate.shifted(by / years);
            if (!rate_moves_paths(flat)) forwards.yield = forwards.rate;
            return;
        case Input::pillar:
            flat.rate += move_pillar(forwards.rate);
            if (const double change = move_pillar(forwards.yield); flat.foreign_rate)
                *flat.foreign_rate += change;
            return;
        case Input::time: forwards.today -= by * years;
    }
}

}  // namespace optmc
