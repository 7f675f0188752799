// The table of a position's fields. Flags, config keys, book columns, help, validation, netting,
// a checkpoint's identity and the output all follow from it, in this order of rows.
#pragma once

#include <algorithm>
#include <array>

#include "optmc/names.hpp"
#include "pricing/position/checks.hpp"
#include "pricing/position/day_count.hpp"
#include "pricing/position/field.hpp"

namespace optmc {

// clang-format off
inline constexpr auto position_fields = std::to_array<PositionField>({
    {.name = "type", .member = member<&Position::type>,
     .domain = domains::choice(names<OptionType>),
     .help = "the kind of option"},
    {.name = "spot", .member = member<&Position::spot>, .domain = domains::price,
     .in_contract = false, .check = checks::price,
     .help = "the underlying's price; under black76 and bachelier, the futures or forward price"},
    {.name = "strike", .member = member<&Position::strike>, .domain = domains::strike,
     .users = all_but(Payoff::lookback), .check = checks::strike,
     .help = "the strike price; a lookback has none"},
    {.name = "maturity", .member = member<&Position::maturity>,
     .domain = domains::not_negative("YEARS"), .check = checks::maturity,
     .help = "years to expiry"},
    {.name = "days", .domain = domains::not_negative("DAYS"), .optional = true,
     .help = "or calendar days to expiry, at 365 a year"},
    {.name = "expiry", .domain = domains::date, .optional = true,
     .help = "or the expiry date, such as 2027-06-18"},
    {.name = "valuation_date", .domain = domains::date,
     .help = "the date from which an expiry date is counted; it never defaults to today"},
    {.name = "day_count", .domain = domains::choice(names<DayCount>), .fallback = "act/365f",
     .help = "how an expiry date becomes years"},
    {.name = "rate", .member = member<&Position::rate>, .domain = domains::rate,
     .check = checks::rate,
     .help = "interest a year, continuously compounded: 0.05 or 5%"},
    {.name = "vol", .member = member<&Position::vol>, .domain = domains::vol,
     .users = all_but(Model::heston, Model::local_vol), .check = checks::vol,
     .help = "volatility a year: 0.2 or 20%; in units of the price under bachelier; none under "
             "heston or local-vol"},
    {.name = "dividend", .member = member<&Position::dividend>, .domain = domains::rate,
     .users = only(Model::black_scholes, Model::heston, Model::merton, Model::local_vol),
     .fallback = "0", .check = checks::rate,
     .help = "continuous yield, under black-scholes, heston, merton and local-vol"},
    {.name = "foreign_rate", .member = member<&Position::foreign_rate>, .domain = domains::rate,
     .users = only(Model::garman_kohlhagen), .check = checks::rate,
     .help = "the foreign currency's rate, which garman-kohlhagen requires"},
    {.name = "model", .member = member<&Position::model>, .domain = domains::choice(names<Model>),
     .fallback = "black-scholes",
     .help = "how the price moves"},
    {.name = "payoff", .member = member<&Position::payoff>,
     .domain = domains::choice(names<Payoff>), .fallback = "vanilla",
     .help = "what the option pays"},
    {.name = "exercise", .member = member<&Position::exercise>,
     .domain = domains::choice(names<Exercise>), .fallback = "european",
     .help = "when it may be exercised: at expiry, at any time, or on its dates"},
    {.name = "steps", .member = member<&Position::steps>,
     .domain = domains::count("a whole number from 1 to 100,000", max_steps), .optional = true,
     .in_contract = false,
     .help = "equal steps of the walk, and the dates that an Asian or discrete monitoring requires "
             "(default: 1, or under heston 16 or more a year)"},
    {.name = "quantity", .member = member<&Position::quantity>,
     .domain = {FieldKind::number, "N", "a number, negative when written"}, .fallback = "1",
     .in_contract = false, .check = checks::quantity,
     .help = "contracts, negative when written"},
    {.name = "multiplier", .member = member<&Position::multiplier>,
     .domain = domains::positive("N"), .fallback = "1", .in_contract = false,
     .check = checks::multiplier,
     .help = "units per contract"},
    {.name = "premium", .member = member<&Position::premium>,
     .domain = domains::not_negative("PRICE"), .optional = true, .in_contract = false,
     .check = checks::premium,
     .help = "paid or received per unit (default: the simulated price)"},

    {.name = "barrier", .member = member<&Position::barrier>, .domain = domains::price,
     .users = only(Payoff::barrier), .check = checks::price,
     .help = "a barrier's level; a spot at or past it counts as hit"},
    {.name = "barrier_type", .member = member<&Position::barrier_type>,
     .domain = domains::choice(names<BarrierType>), .users = only(Payoff::barrier),
     .help = "where the barrier lies, and what a hit does"},
    {.name = "monitoring", .member = member<&Position::monitoring>,
     .domain = domains::choice(names<Monitoring>), .users = only(Payoff::barrier, Payoff::lookback),
     .help = "whether a barrier or lookback watches always, or on the dates alone"},

    // In a book, theta and rho may be Greeks of any size, so only their checks have a range.
    {.name = "v0", .member = member<&Position::v0>, .domain = domains::variance,
     .users = only(Model::heston), .check = checks::variance,
     .help = "heston: today's variance, such as 0.04"},
    {.name = "kappa", .member = member<&Position::kappa>, .domain = domains::not_negative("NUMBER"),
     .users = only(Model::heston), .check = checks::reversion,
     .help = "heston: how fast the variance reverts, a year"},
    {.name = "theta", .member = member<&Position::theta>, .domain = domains::variance,
     .users = only(Model::heston), .check = checks::variance,
     .help = "heston: the long-run variance"},
    {.name = "xi", .member = member<&Position::xi>, .domain = domains::not_negative("NUMBER"),
     .users = only(Model::heston), .check = checks::vol_of_variance,
     .help = "heston: the volatility of the variance"},
    {.name = "rho", .member = member<&Position::rho>,
     .domain = {FieldKind::number, "NUMBER", "a number from -1 to 1"},
     .users = only(Model::heston), .check = checks::correlation,
     .help = "heston: the correlation of the variance with the spot"},

    {.name = "jump_intensity", .member = member<&Position::jump_intensity>,
     .domain = domains::not_negative("NUMBER"), .users = only(Model::merton),
     .check = checks::jump_intensity,
     .help = "merton: jumps a year"},
    {.name = "jump_mean", .member = member<&Position::jump_mean>,
     .domain = {FieldKind::number, "NUMBER", "a number from -3 to 3, such as -0.1", -3, 3},
     .users = only(Model::merton),
     .help = "merton: the mean of a jump's logarithm"},
    {.name = "jump_vol", .member = member<&Position::jump_vol>,
     .domain = {FieldKind::number, "NUMBER", "a number from 0 to 2, such as 0.15", 0, 2},
     .users = only(Model::merton),
     .help = "merton: the standard deviation of a jump's logarithm"},
});
// clang-format on

// The row with this name. A name that is not in the table does not compile.
consteval std::size_t row_of(std::string_view name) {
    std::size_t row = 0;
    while (position_fields.at(row).name != name) ++row;
    return row;
}

consteval const PositionField& position_field(std::string_view name) {
    return position_fields.at(row_of(name));
}

// Whether the payoff has a value on any day, which the holder could take early.
constexpr bool may_be_exercised(Payoff payoff) {
    return payoff != Payoff::contract && payoff != Payoff::autocallable &&
           payoff != Payoff::cliquet && payoff != Payoff::variance_swap && payoff != Payoff::tarf;
}

// Whether it is checked and priced as a Trade.
constexpr bool needs_trade(const Position& position) {
    return is_contract(position.payoff) || position.model == Model::local_vol ||
           position.exercise != Exercise::european;
}

// Whether the payoff is defined on dates, and so requires `steps`.
constexpr bool has_dates(Payoff payoff, std::optional<Monitoring> monitoring) {
    constexpr auto monitored = position_field("monitoring").users;
    return payoff == Payoff::asian || payoff == Payoff::asian_geometric ||
           (monitored.include({}, payoff) && monitoring == Monitoring::discrete);
}

}  // namespace optmc
