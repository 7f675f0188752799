// Every position field and setting, declared once: flags, config keys, JSON and help read this.
#pragma once

#include <array>
#include <cstddef>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/text/message.hpp"
#include "optmc/names.hpp"

namespace optmc::io {

// In the order of the table in fields.cpp, which is the order of the help.
enum class Field {
    // Group::position
    type,
    spot,
    strike,
    maturity,
    days,
    expiry,
    valuation_date,
    day_count,
    rate,
    vol,
    dividend,
    foreign_rate,
    model,
    payoff,
    exercise,
    steps,
    quantity,
    multiplier,
    premium,
    barrier,
    barrier_type,
    monitoring,
    v0,
    kappa,
    theta,
    xi,
    rho,
    jump_intensity,
    jump_mean,
    jump_vol,
    id,
    underlying,
    // Group::units
    vol_unit,
    rate_unit,
    // Group::books
    book,
    market,
    column,
    decimal,
    date_order,
    keep_going,
    // Group::risk
    horizon_days,
    factors,
    history,
    method,
    factor_vol,
    scenarios,
    // Group::report
    report,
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
    units,
    books,
    risk,
    report,
    simulation,  // the settings that change the numbers
    hardware,
    long_runs,
    bench,
    program,
};

enum class Kind {
    number,
    annual,  // a rate, yield or vol: a fraction or a percentage
    count,
    date,
    choice,
    toggle,  // a flag with no value; true or false in a file
    list,    // separated by commas
    text,
};

// The values that a field takes.
struct Domain {
    Kind kind = Kind::text;
    std::string_view unit{};     // stands for the value in help: YEARS
    std::string_view allowed{};  // completes "use ..."; a choice lists its own
    double least = std::numeric_limits<double>::lowest();
    double most = std::numeric_limits<double>::max();
    std::span<const std::string_view> choices{};
};

struct FieldInfo {
    Field field;
    std::string_view name;
    Group group;
    Domain domain;
    std::string_view fallback;  // the default as it would be typed, where it can be
    std::string_view help;
};

const FieldInfo& info(Field field);

std::vector<Field> fields_in(std::span<const Group> groups);

// By name, in any case and with '-' or ' ' for '_'.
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
[[noreturn]] void refuse(Field field, const std::string& problem);

// Throws InputError: "<field>: '<text>' is not allowed: use <what is allowed>".
[[noreturn]] void refuse_value(Field field, std::string_view text);

// How a rate, yield or vol with no percent sign is to be read.
enum class Unit { fraction, percent };

enum class Method { monte_carlo, historical };

enum class Format { table, json, csv };

}  // namespace optmc::io

namespace optmc {

template <>
inline constexpr std::array<std::string_view, 2> names<io::Unit>{"fraction", "percent"};
template <>
inline constexpr std::array<std::string_view, 2> names<io::Method>{"monte-carlo", "historical"};
template <>
inline constexpr std::array<std::string_view, 3> names<io::Format>{"table", "json", "csv"};

}  // namespace optmc
