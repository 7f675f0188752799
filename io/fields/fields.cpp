// The table of fields.
#include "io/fields/fields.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/infer/spelt_date.hpp"
#include "io/infer/spelt_number.hpp"
#include "io/text/dates.hpp"
#include "io/text/text.hpp"
#include "optmc/errors.hpp"

namespace optmc::io {
namespace {

constexpr double above_zero = std::numeric_limits<double>::denorm_min();
constexpr double max_int = std::numeric_limits<int>::max();

constexpr Domain choice(std::span<const std::string_view> choices) {
    return {.kind = Kind::choice, .unit = "NAME", .choices = choices};
}

constexpr Domain positive(std::string_view unit) {
    return {Kind::number, unit, "a number above 0", above_zero};
}

constexpr Domain not_negative(std::string_view unit) {
    return {Kind::number, unit, "a number, 0 or more", 0};
}

constexpr Domain count(std::string_view allowed, double most) {
    return {Kind::count, "N", allowed, 1, most};
}

constexpr Domain toggle{Kind::toggle, "", "true or false"};
constexpr Domain any_text{Kind::text, "TEXT", "any text"};
constexpr Domain file_name{Kind::text, "FILE", "the name of a file"};
constexpr Domain column_naming{Kind::text, "FIELD=HEADER", "a field, = and a header, such as vol=IV"};
constexpr Domain iso_date{Kind::date, "DATE", "a date with the year first, such as 2027-01-15"};
constexpr Domain annual_rate{Kind::annual, "RATE", "a fraction or a percentage, such as 0.05 or 5%"};
constexpr Domain annual_vol{Kind::annual, "VOL", "0 or more, such as 0.2 or 20%", 0};
constexpr Domain any_price{Kind::number, "PRICE", "a number above 0, or any under bachelier"};
// Beside other models, theta and rho may be Greeks of any size, so their ranges wait for validate.
constexpr Domain any_variance{Kind::number, "VARIANCE", "a variance, such as 0.04 for a vol of 20%"};
constexpr Domain any_correlation{Kind::number, "NUMBER", "a number from -1 to 1"};
constexpr Domain log_jump{Kind::number, "NUMBER", "a number from -3 to 3, such as -0.1", -3, 3};
constexpr Domain jump_spread{Kind::number, "NUMBER", "a number from 0 to 2, such as 0.15", 0, 2};
constexpr Domain any_quantity{Kind::number, "N", "a number, negative when written"};
constexpr Domain any_seed{Kind::count, "N", "a whole number from 0 to 18446744073709551615", 0};
constexpr Domain level_list{Kind::list, "LIST",
                        "levels between 0 and 1, such as 0.95,0.99 or 95%,99%, or none"};
constexpr Domain device_list{Kind::list, "LIST", "all, or device numbers such as 0,1"};
constexpr Domain block_threads = count("a multiple of 32 from 32 to 1,024", 1024);
constexpr Domain grid_blocks = count("a whole number from 1 to 2,147,483,647", max_int);

constexpr std::array<std::string_view, 1> exercises{"european"};

// clang-format off
constexpr std::array<FieldInfo, field_count> field_table{{
    {Field::type, "type", Group::position, choice(names<OptionType>), "",
     "the kind of option"},
    {Field::spot, "spot", Group::position, any_price, "",
     "the underlying's price; under black76 and bachelier, the futures or forward price"},
    {Field::strike, "strike", Group::position, any_price, "",
     "the strike price; a lookback has none"},
    {Field::maturity, "maturity", Group::position, not_negative("YEARS"), "",
     "years to expiry"},
    {Field::days, "days", Group::position, not_negative("DAYS"), "",
     "or calendar days to expiry, at 365 a year"},
    {Field::expiry, "expiry", Group::position, iso_date, "",
     "or the expiry date, such as 2027-06-18"},
    {Field::valuation_date, "valuation_date", Group::position, iso_date, "",
     "the date from which an expiry date is counted; it never defaults to today"},
    {Field::day_count, "day_count", Group::position, choice(names<DayCount>), "act/365f",
     "how an expiry date becomes years"},
    {Field::rate, "rate", Group::position, annual_rate, "",
     "interest a year, continuously compounded: 0.05 or 5%"},
    {Field::vol, "vol", Group::position, annual_vol, "",
     "volatility a year: 0.2 or 20%; in units of the price under bachelier; none under heston"},
    {Field::dividend, "dividend", Group::position, annual_rate, "0",
     "continuous yield, under black-scholes, heston and merton"},
    {Field::foreign_rate, "foreign_rate", Group::position, annual_rate, "",
     "the foreign currency's rate, which garman-kohlhagen requires"},
    {Field::model, "model", Group::position, choice(names<Model>), "black-scholes",
     "how the price moves"},
    {Field::payoff, "payoff", Group::position, choice(names<Payoff>), "vanilla",
     "what the option pays"},
    {Field::exercise, "exercise", Group::position, choice(exercises), "european",
     "when it may be exercised"},
    {Field::steps, "steps", Group::position,
     count("a whole number from 1 to 100,000", max_steps), "",
     "equal steps of the walk, and the dates that an Asian or discrete monitoring requires "
     "(default: 1, or under heston 16 or more a year)"},
    {Field::quantity, "quantity", Group::position, any_quantity, "1",
     "contracts, negative when written"},
    {Field::multiplier, "multiplier", Group::position, positive("N"), "1",
     "units per contract"},
    {Field::premium, "premium", Group::position, not_negative("PRICE"), "",
     "paid or received per unit (default: the simulated price)"},
    {Field::barrier, "barrier", Group::position, any_price, "",
     "a barrier's level; a spot at or past it counts as hit"},
    {Field::barrier_type, "barrier_type", Group::position, choice(names<BarrierType>), "",
     "where the barrier lies, and what a hit does"},
    {Field::monitoring, "monitoring", Group::position, choice(names<Monitoring>), "",
     "whether a barrier or lookback watches always, or on the dates alone"},
    {Field::v0, "v0", Group::position, any_variance, "",
     "heston: today's variance, such as 0.04"},
    {Field::kappa, "kappa", Group::position, not_negative("NUMBER"), "",
     "heston: how fast the variance reverts, a year"},
    {Field::theta, "theta", Group::position, any_variance, "",
     "heston: the long-run variance"},
    {Field::xi, "xi", Group::position, not_negative("NUMBER"), "",
     "heston: the volatility of the variance"},
    {Field::rho, "rho", Group::position, any_correlation, "",
     "heston: the correlation of the variance with the spot"},
    {Field::jump_intensity, "jump_intensity", Group::position, not_negative("NUMBER"), "",
     "merton: jumps a year"},
    {Field::jump_mean, "jump_mean", Group::position, log_jump, "",
     "merton: the mean of a jump's logarithm"},
    {Field::jump_vol, "jump_vol", Group::position, jump_spread, "",
     "merton: the standard deviation of a jump's logarithm"},
    {Field::id, "id", Group::position, any_text, "",
     "your name for the position, kept as typed"},
    {Field::underlying, "underlying", Group::position, any_text, "",
     "the underlying's name, kept as typed"},

    {Field::vol_unit, "vol_unit", Group::units, choice(names<Unit>), "",
     "how to read a vol with no % sign"},
    {Field::rate_unit, "rate_unit", Group::units, choice(names<Unit>), "",
     "the same for rates and yields"},

    {Field::book, "book", Group::books, file_name, "",
     "the book, which needs no flag before it"},
    {Field::market, "market", Group::books, file_name, "",
     "a row for each underlying, with the spot, vol or yield that its positions lack"},
    {Field::column, "column", Group::books, column_naming, "",
     "name a field's column outright, or with no header say that it has none; may be repeated"},
    {Field::decimal, "decimal", Group::books, choice(names<DecimalMark>), "",
     "the decimal mark, where the book leaves it open"},
    {Field::date_order, "date_order", Group::books, choice(names<DateOrder>), "",
     "day or month first, where the book leaves it open"},
    {Field::keep_going, "keep_going", Group::books, toggle, "false",
     "skip bad rows, price the rest and exit 3"},

    {Field::horizon_days, "horizon_days", Group::risk,
     count("a whole number of trading days from 1 to 2,520", 2'520), "1",
     "trading days to the horizon, at 252 a year"},
    {Field::factors, "factors", Group::risk, file_name, "",
     "each underlying's vol, drift and correlations"},
    {Field::history, "history", Group::risk, file_name, "",
     "or closing prices: a date column, and a column for each underlying"},
    {Field::method, "method", Group::risk, choice(names<Method>), "monte-carlo",
     "simulate the moves, or replay the history's"},
    {Field::factor_vol, "factor_vol", Group::risk, annual_vol, "",
     "or, for a book on one underlying, the vol of its moves"},
    {Field::scenarios, "scenarios", Group::risk, file_name, "",
     "write every scenario's loss here, as CSV"},

    {Field::report, "report", Group::report, file_name, "",
     "also write an HTML page with charts, which needs no network"},

    {Field::paths, "paths", Group::simulation,
     count("a whole number from 1 to 1e15, such as 2e8 or 200M", static_cast<double>(max_paths)),
     "1e6", "the total over all ranks, such as 2e8 or 200M"},
    {Field::seed, "seed", Group::simulation, any_seed, "1",
     "0 to 2^64-1"},
    {Field::generator, "generator", Group::simulation, choice(names<Generator>), "mt19937",
     "random or quasi-random numbers, cuRAND's on GPUs only"},
    {Field::precision, "precision", Group::simulation, choice(names<Precision>), "double",
     "of each path"},
    {Field::confidence, "confidence", Group::simulation, level_list, "0.95",
     "levels of the loss quantiles, such as 95%,99%, or none"},
    {Field::greeks, "greeks", Group::simulation, toggle, "false",
     "add delta, gamma, vega, theta and rho"},
    {Field::antithetic, "antithetic", Group::simulation, toggle, "false",
     "pair each path with its mirror image; paths must be even"},
    {Field::control_variate, "control_variate", Group::simulation, toggle, "false",
     "adjust the price by a related payoff whose value is known"},
    {Field::target_error, "target_error", Group::simulation, positive("ERROR"), "",
     "run until the standard error is this small; paths, if given, is then the cap"},

    {Field::backend, "backend", Group::hardware, choice(names<Backend>), "auto",
     "where to simulate"},
    {Field::threads, "threads", Group::hardware,
     count("a whole number from 1 to 4,096", max_threads), "",
     "per rank (default: the cores granted)"},
    {Field::isa, "isa", Group::hardware, choice(names<Isa>), "auto",
     "instruction set"},
    {Field::gpus, "gpus", Group::hardware, device_list, "all",
     "device numbers, which may repeat; all shares the GPUs out among a node's ranks"},
    {Field::block_size, "block_size", Group::hardware, block_threads, "",
     "CUDA threads per block (default: tuned)"},
    {Field::grid_size, "grid_size", Group::hardware, grid_blocks, "",
     "CUDA blocks per launch (default: tuned)"},

    {Field::checkpoint, "checkpoint", Group::long_runs, file_name, "",
     "save the run here, and resume it if the file exists"},
    {Field::checkpoint_every, "checkpoint_every", Group::long_runs, not_negative("SECONDS"), "60",
     "time between saves"},
    {Field::time_limit, "time_limit", Group::long_runs, positive("SECONDS"), "",
     "then stop, save, and report the paths done"},
    {Field::verify, "verify", Group::long_runs, toggle, "false",
     "recompute every path on the CPU and compare"},

    {Field::repeats, "repeats", Group::bench,
     count("a whole number from 1 to 100,000", 100'000), "5",
     "cold calls of each job, and as many warm ones"},

    {Field::format, "format", Group::program, choice(names<Format>), "table",
     "of the result"},
    {Field::output, "output", Group::program, file_name, "",
     "write the result here; .json or .csv sets the format"},
    {Field::config, "config", Group::program, file_name, "",
     "read name = value lines from this file; flags win"},
    {Field::quiet, "quiet", Group::program, toggle, "false",
     "only errors on standard error"},
    {Field::verbose, "verbose", Group::program, toggle, "false",
     "also say where the time went"},
}};
// clang-format on

constexpr bool in_order() {
    std::size_t index = 0;
    for (const FieldInfo& row : field_table) {
        if (index_of(row.field) != index++) {
            return false;
        }
    }
    return true;
}
static_assert(in_order(), "the table must list every Field, in the enumeration's order");

}  // namespace

const FieldInfo& info(Field field) {
    return field_table.at(index_of(field));
}

std::vector<Field> fields_in(std::span<const Group> groups) {
    std::vector<Field> fields;
    for (const FieldInfo& row : field_table) {
        if (std::ranges::find(groups, row.group) != groups.end()) {
            fields.push_back(row.field);
        }
    }
    return fields;
}

std::optional<Field> find_field(std::string_view name) {
    for (const FieldInfo& row : field_table) {
        if (same_name(row.name, name)) {
            return row.field;
        }
    }
    return std::nullopt;
}

std::optional<Field> closest_field(std::string_view name, std::span<const Field> fields) {
    std::vector<std::string_view> candidates;
    for (const Field field : fields) {
        candidates.push_back(info(field).name);
    }
    const auto best = closest(name, candidates);
    return best ? find_field(*best) : std::nullopt;
}

std::string flag_of(Field field) {
    std::string flag = fmt::format("--{}", info(field).name);
    std::ranges::replace(flag, '_', '-');
    return flag;
}

std::string allowed(Field field) {
    const Domain& domain = info(field).domain;
    return domain.kind == Kind::choice ? one_of(domain.choices) : std::string{domain.allowed};
}

void refuse(Field field, const std::string& problem) {
    throw InputError(std::string{info(field).name}, problem);
}

void refuse_value(Field field, std::string_view text) {
    refuse(field, fmt::format("{} is not allowed: use {}", in_quotes(text), allowed(field)));
}

}  // namespace optmc::io
