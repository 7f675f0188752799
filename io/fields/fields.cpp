// The table of settings, joined to that of a position's fields.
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

using domains::choice;
using domains::count;
using domains::not_negative;
using domains::positive;

constexpr double max_int = std::numeric_limits<int>::max();

constexpr Domain toggle{Kind::toggle, "", "true or false"};
constexpr Domain any_text{Kind::text, "TEXT", "any text"};
constexpr Domain file_name{Kind::text, "FILE", "the name of a file"};
constexpr Domain file_or_switch{Kind::text, "FILE", "the name of a file, true or false"};
constexpr Domain header_name{Kind::text, "NAME", "the header of a column"};
constexpr Domain column_naming{Kind::text, "FIELD=HEADER",
                               "a field, = and a header, such as vol=IV"};
constexpr Domain any_seed{Kind::count, "N", "a whole number from 0 to 18446744073709551615", 0};
constexpr Domain level_list{Kind::list, "LIST",
                            "levels between 0 and 1, such as 0.95,0.99 or 95%,99%, or none"};
constexpr Domain device_list{Kind::list, "LIST", "all, or device numbers such as 0,1"};
constexpr Domain term_setting{Kind::text, "NAME=VALUE",
                              "a term's name, = and its value, such as coupon=2%"};
constexpr Domain name_list{Kind::list, "NAMES", "names with ; between them, such as ACME;BOLT"};
constexpr Domain number_list{Kind::list, "NUMBERS",
                             "a number, or several with ; between them, such as 0.6;40%"};
constexpr Domain date_list{
    Kind::list, "DATES",
    "dates or years with ; between them, such as 2027-06-18;2027-12-17 or 0.5;1"};
constexpr Domain date_or_years{Kind::list, "DATE", "a date or years, such as 2026-07-15 or -0.5"};
constexpr Domain dates_done{Kind::count, "N", "a whole number from 0 to 100,000", 0, max_steps};
constexpr Domain any_price{Kind::number, "PRICE", "a number"};
constexpr Domain currency_name{Kind::text, "CODE", "a currency's code, such as USD"};
constexpr Domain sheet_name{Kind::text, "NAME", "the name of a sheet"};
constexpr Domain header_list{Kind::list, "COLUMNS", "headers with commas between them"};
constexpr Domain pair_correlation{Kind::annual, "NUMBER",
                                  "a correlation from -1 to 1, such as 0.5 or 50%", -1, 1};
constexpr Domain training_count{Kind::count, "N", "a whole number from 1,024, such as 2e5 or 200k",
                                least_training_paths, static_cast<double>(max_paths)};
constexpr Domain table_count{Kind::count, "N",
                             "a whole number from 1,024 to 1e9, such as 1e5 or 100k", 1024, 1e9};
constexpr Domain shock_list{Kind::list, "LIST",
                            "changes with commas between them, such as -0.1,0,10%"};
constexpr Domain silence{Kind::number, "SECONDS", "a number from 1", 1};
constexpr Domain block_threads = count("a multiple of 32 from 32 to 1,024", 1024);
constexpr Domain grid_blocks = count("a whole number from 1 to 2,147,483,647", max_int);

// clang-format off
constexpr std::array<FieldInfo, field_count - position_fields.size()> setting_rows{{
    {Field::id, "id", Group::position, any_text, "",
     "your name for the position, kept as typed"},
    {Field::underlying, "underlying", Group::position, any_text, "",
     "the underlying's name, kept as typed"},

    {Field::contract, "contract", Group::trade, file_name, "",
     "the payoff, as a text in the language of contracts"},
    {Field::term, "term", Group::trade, term_setting, "",
     "a value for one of the contract's terms; may be repeated. A built-in contract's terms are "
     "flags too, as in --lower-barrier 80"},
    {Field::underlyings, "underlyings", Group::trade, name_list, "",
     "the assets of a contract on several, as in 'ACME;BOLT'; their terms come from the market"},
    {Field::weights, "weights", Group::trade, number_list, "",
     "one for each underlying (default: equal, adding up to 1)"},
    {Field::initial, "initial", Group::trade, number_list, "",
     "the prices that the contract was struck at (default: the spots)"},
    {Field::dates, "dates", Group::trade, date_list, "",
     "in place of steps: rising dates or years, up to the expiry"},
    {Field::substeps, "substeps", Group::trade, position_field("steps").domain, "",
     "the model's steps from one date to the next (default: as the model needs)"},
    {Field::start, "start", Group::trade, date_or_years, "",
     "the day on which the trade began, or will (default: today)"},
    {Field::frequency, "frequency", Group::trade, choice(names<Frequency>), "",
     "in place of steps, dates from the start to the expiry"},
    {Field::rebate, "rebate", Group::trade, not_negative("PRICE"), "",
     "a barrier's cash: at the hit for a knock-out, and at expiry for a knock-in that never was"},
    {Field::knocked, "knocked", Group::trade, toggle, "",
     "the barrier has been hit already; false says that it has not"},
    {Field::extreme, "extreme", Group::trade, number_list, "",
     "the lowest or highest price so far, of each underlying"},
    {Field::fixings_done, "fixings_done", Group::trade, dates_done, "",
     "how many of an average's dates are past; steps or dates are then those to come"},
    {Field::average_so_far, "average_so_far", Group::trade, any_price, "",
     "the average on those past dates"},
    {Field::dividend_model, "dividend_model", Group::trade, choice(names<DividendModel>), "",
     "how cash dividends lower the price (default: escrowed)"},
    {Field::currency, "currency", Group::trade, currency_name, "",
     "picks the curve; a pair, such as EURUSD, picks the foreign one too"},

    {Field::market, "market", Group::market, file_name, "",
     "a row for each underlying, with its spot, vol or yield; or a folder or a workbook that "
     "holds this table and those below, by their flags' names"},
    {Field::curves, "curves", Group::market, file_name, "",
     "zero rates, discount factors or par yields, by time and currency"},
    {Field::dividends, "dividends", Group::market, file_name, "",
     "cash dividends, by underlying and ex-date"},
    {Field::vols, "vols", Group::market, file_name, "",
     "implied vols by underlying, expiry and strike, in a list or a grid"},
    {Field::fixings, "fixings", Group::market, file_name, "",
     "past closes by date, with a column or with rows for each underlying"},
    {Field::history_column, "history_column", Group::market, header_name, "",
     "the column of prices in a history (default: the adjusted close, else the close) or in the "
     "fixings (default: the close)"},
    {Field::holidays, "holidays", Group::market, file_name, "",
     "the dates that a frequency's schedule avoids"},
    {Field::correlations, "correlations", Group::market, file_name, "",
     "a matrix of the underlyings' correlations, with their names on its rows and columns"},
    {Field::correlation, "correlation", Group::market, pair_correlation, "",
     "or one correlation for every pair"},

    {Field::vol_unit, "vol_unit", Group::units, choice(names<Unit>), "",
     "how to read a vol with no % sign"},
    {Field::rate_unit, "rate_unit", Group::units, choice(names<Unit>), "",
     "the same for rates and yields"},
    {Field::sheet, "sheet", Group::units, sheet_name, "",
     "the sheet to read, of a workbook that has several"},

    {Field::book, "book", Group::books, file_name, "",
     "the book, which needs no flag before it"},
    {Field::column, "column", Group::books, column_naming, "",
     "name a field's column outright, or with no header say that it has none; may be repeated"},
    {Field::decimal, "decimal", Group::books, choice(names<DecimalMark>), "",
     "the decimal mark, where the book leaves it open"},
    {Field::date_order, "date_order", Group::books, choice(names<DateOrder>), "",
     "day or month first, where the book leaves it open"},
    {Field::keep_going, "keep_going", Group::books, toggle, "false",
     "skip bad rows, price the rest and exit 3"},
    {Field::by, "by", Group::books, header_list, "",
     "add totals by these columns of the book, as in desk,underlying"},
    {Field::keep_columns, "keep_columns", Group::books, header_list, "",
     "copy these columns of the book into each result, or all"},
    {Field::report_currency, "report_currency", Group::books, currency_name, "",
     "convert values into this currency, at the market's spot of each pair"},

    {Field::horizon_days, "horizon_days", Group::risk,
     count("a whole number of trading days from 1 to 2,520", 2'520), "1",
     "trading days to the horizon, at 252 a year"},
    {Field::factors, "factors", Group::risk, file_name, "",
     "each underlying's vol, drift and correlations; a row ACME.vol moves ACME's implied vols"},
    {Field::history, "history", Group::risk, file_name, "",
     "or closing prices by date, with a column or with rows for each underlying"},
    {Field::vol_history, "vol_history", Group::risk, file_name, "",
     "beside a history, implied vols by date: every vol of an underlying moves by its column's "
     "ratio (default: vols stay)"},
    {Field::gaps, "gaps", Group::risk, choice(names<Gaps>), "drop",
     "what to do with a date on which some price is missing"},
    {Field::window, "window", Group::risk,
     count("a whole number of daily moves from 1 to 1,000,000", 1'000'000), "",
     "use only this many of the history's latest daily moves (default: all)"},
    {Field::factor_vol, "factor_vol", Group::risk, domains::vol, "",
     "or, for a book on one underlying, the vol of its moves"},
    {Field::table_paths, "table_paths", Group::risk, table_count, "",
     "the paths behind each simulated value of a table (default: 4,096 to 131,072, as the book allows)"},
    {Field::scenarios, "scenarios", Group::risk, file_or_switch, "",
     "write every scenario's loss here, as CSV; true adds them to the result as losses"},

    {Field::spot_shocks, "spot_shocks", Group::stress, shock_list, "0",
     "relative changes of every spot, such as -20%,0,20%"},
    {Field::vol_shocks, "vol_shocks", Group::stress, shock_list, "0",
     "amounts added to every vol, such as -5%,0,10%"},
    {Field::rate_shocks, "rate_shocks", Group::stress, shock_list, "0",
     "amounts added to each position's rate or curve, such as 0,1% or 0,100bp"},
    {Field::shocks, "shocks", Group::stress, file_name, "",
     "or named scenarios, with the columns scenario, underlying (or *), spot, vol and rate"},

    {Field::report, "report", Group::report, file_name, "",
     "also write an HTML page with charts, which needs no network"},
    {Field::title, "title", Group::report, any_text, "",
     "the page's title (default: the book's name)"},
    {Field::sensitivities, "sensitivities", Group::report, file_or_switch, "",
     "add the derivative of each price by every number of its market and its model, and write "
     "them here as CSV; true adds them with no file"},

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

    {Field::method, "method", Group::exercise, choice(names<PricingMethod>), "monte-carlo",
     "simulate every position, or take the closed form, with no tails, wherever there is one"},
    {Field::training_paths, "training_paths", Group::exercise, training_count, "",
     "the paths that fit a policy of early exercise, apart from those that price it (default: as "
     "the position needs)"},
    {Field::upper_bound, "upper_bound", Group::exercise, toggle, "false",
     "bound the value of early exercise from the other side too, by nested simulation"},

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

    {Field::mpi, "mpi", Group::program, choice(names<MpiUse>), "auto",
     "off never joins a launcher's ranks; OPTMC_MPI sets the default"},
    {Field::host_timeout, "host_timeout", Group::program, silence, "30",
     "end the job if one of its hosts is silent for this long"},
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

// A frequency stands for discrete monitoring on its dates: see take_monitoring_frequency.
constexpr auto monitoring_names = [] {
    std::array<std::string_view, names<Monitoring>.size() + names<Frequency>.size()> all{};
    std::ranges::copy(names<Frequency>, std::ranges::copy(names<Monitoring>, all.begin()).out);
    return all;
}();

constexpr auto field_table = [] {
    std::array<FieldInfo, field_count> rows{};
    for (std::size_t i = 0; i < position_fields.size(); ++i) {
        const PositionField& field = position_fields.at(i);
        rows.at(i) = {static_cast<Field>(i), field.name,     Group::position,
                      field.domain,          field.fallback, field.help};
    }
    rows.at(index_of(Field::monitoring)).domain = choice(monitoring_names);
    for (const FieldInfo& row : setting_rows) rows.at(index_of(row.field)) = row;
    return rows;
}();
static_assert(std::ranges::none_of(field_table, &std::string_view::empty, &FieldInfo::name),
              "every Field needs a row");

}  // namespace

const FieldInfo& info(Field field) {
    return field_table.at(index_of(field));
}

const FieldInfo& risk_method_info() {
    static constexpr FieldInfo row{Field::method, "method",
                                   Group::risk,   choice(names<Method>),
                                   "monte-carlo", "simulate the moves, or replay the history's"};
    return row;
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
    return optmc::allowed(info(field).domain);
}

void refuse(Field field, Message problem) {
    throw InputError(std::string{info(field).name}, std::move(problem));
}

void refuse_value(Field field, std::string_view text) {
    refuse(field, fmt::format("{} is not allowed: use {}", in_quotes(text), allowed(field)));
}

}  // namespace optmc::io
