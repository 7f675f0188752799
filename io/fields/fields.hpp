// Every input by name: the fields of a position, and the settings. Flags, config keys, JSON and
// help all read this.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/text/message.hpp"
#include "optmc/names.hpp"
#include "pricing/position/fields.hpp"

namespace optmc::io {

// First come the rows of a position's table (pricing/position/fields.hpp), which need a name here
// only if code refers to them. The rest are in the order of the table in fields.cpp.
enum class Field {
    type = row_of("type"),
    spot = row_of("spot"),
    strike = row_of("strike"),
    maturity = row_of("maturity"),
    days = row_of("days"),
    expiry = row_of("expiry"),
    valuation_date = row_of("valuation_date"),
    day_count = row_of("day_count"),
    rate = row_of("rate"),
    vol = row_of("vol"),
    dividend = row_of("dividend"),
    foreign_rate = row_of("foreign_rate"),
    model = row_of("model"),
    payoff = row_of("payoff"),
    exercise = row_of("exercise"),
    steps = row_of("steps"),
    quantity = row_of("quantity"),
    multiplier = row_of("multiplier"),
    premium = row_of("premium"),
    barrier = row_of("barrier"),
    barrier_type = row_of("barrier_type"),
    monitoring = row_of("monitoring"),
    v0 = row_of("v0"),
    kappa = row_of("kappa"),
    theta = row_of("theta"),
    xi = row_of("xi"),
    rho = row_of("rho"),
    jump_intensity = row_of("jump_intensity"),
    jump_mean = row_of("jump_mean"),
    jump_vol = row_of("jump_vol"),
    // Group::position
    id = position_fields.size(),
    underlying,
    // Group::trade
    contract,
    term,
    underlyings,
    weights,
    initial,
    dates,
    substeps,
    start,
    frequency,
    rebate,
    knocked,
    extreme,
    fixings_done,
    average_so_far,
    dividend_model,
    currency,
    // Group::market
    market,
    curves,
    dividends,
    vols,
    fixings,
    history_column,
    holidays,
    correlations,
    correlation,
    // Group::units
    vol_unit,
    rate_unit,
    sheet,
    // Group::books
    book,
    column,
    decimal,
    date_order,
    keep_going,
    by,
    keep_columns,
    report_currency,
    // Group::risk
    horizon_days,
    factors,
    history,
    vol_history,
    gaps,
    window,
    factor_vol,
    table_paths,
    scenarios,
    // Group::stress
    spot_shocks,
    vol_shocks,
    rate_shocks,
    shocks,
    // Group::report
    report,
    title,
    sensitivities,
    // Group::simulation
    paths,
    seed,
    generator,
    precision,
    confidence,
    greeks,
    antithetic,
    control_variate,
    target_error,
    // Group::exercise
    method,
    training_paths,
    upper_bound,
    // Group::hardware
    backend,
    threads,
    isa,
    gpus,
    block_size,
    grid_size,
    // Group::long_runs
    checkpoint,
    checkpoint_every,
    time_limit,
    verify,
    // Group::bench
    repeats,
    // Group::program
    mpi,
    host_timeout,
    format,
    output,
    config,
    quiet,
    verbose,
};

constexpr std::size_t index_of(Field field) {
    return static_cast<std::size_t>(field);
}

inline constexpr std::size_t field_count = index_of(Field::verbose) + 1;

enum class Group {
    position,
    trade,  // what makes a position a Trade
    market,
    units,
    books,
    risk,
    stress,
    report,
    simulation,  // the settings that change the numbers
    exercise,    // those of them that only `price` and `batch` have
    hardware,
    long_runs,
    bench,
    program,
};

using Kind = FieldKind;

struct FieldInfo {
    Field field{};
    std::string_view name;
    Group group{};
    Domain domain;
    std::string_view fallback;  // the default, as it would be typed
    std::string_view help;
};

const FieldInfo& info(Field field);

// `risk` has a `method` of its own, whose choices are those of Method.
const FieldInfo& risk_method_info();

std::vector<Field> fields_in(std::span<const Group> groups);

// Finds a field by its name, in any case and with '-' or ' ' for '_'.
std::optional<Field> find_field(std::string_view name);

// The field among `fields` that `name` is most likely a slip for.
std::optional<Field> closest_field(std::string_view name, std::span<const Field> fields);

// For a message that tells the user to give this field.
inline Message mention(Field field) {
    return mention(info(field).name);
}

// --foreign-rate.
std::string flag_of(Field field);

// What the field takes, in words that complete "use ...".
std::string allowed(Field field);

// Throws InputError: "<field>: <problem>".
[[noreturn]] void refuse(Field field, Message problem);

// Throws InputError: "<field>: '<text>' is not allowed: use <what is allowed>".
[[noreturn]] void refuse_value(Field field, std::string_view text);

// How a rate, yield or vol with no percent sign is to be read.
enum class Unit { fraction, percent };

// How often a trade's dates fall.
enum class Frequency { daily, weekly, monthly, quarterly, semiannual, annual };

enum class Method { monte_carlo, historical };

// What to do with a date on which a history lacks some price.
enum class Gaps { drop, previous, refuse };

// Whether to join the ranks that a launcher started.
enum class MpiUse { automatic, off };

enum class Format { table, json, csv };

}  // namespace optmc::io

namespace optmc {

template <>
inline constexpr std::array<std::string_view, 2> names<io::Unit>{"fraction", "percent"};
template <>
inline constexpr std::array<std::string_view, 6> names<io::Frequency>{
    "daily", "weekly", "monthly", "quarterly", "semiannual", "annual"};
template <>
inline constexpr std::array<std::string_view, 2> names<io::Method>{"monte-carlo", "historical"};
template <>
inline constexpr std::array<std::string_view, 3> names<io::Gaps>{"drop", "previous", "refuse"};
template <>
inline constexpr std::array<std::string_view, 2> names<io::MpiUse>{"auto", "off"};
template <>
inline constexpr std::array<std::string_view, 3> names<io::Format>{"table", "json", "csv"};

}  // namespace optmc
