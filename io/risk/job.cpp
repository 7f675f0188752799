// Builds the request for Engine::risk from a book and the flags.
#include "io/risk/job.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <set>
#include <utility>

#include "io/tables/read_lines.hpp"
#include "io/text/figures.hpp"
#include "io/text/text.hpp"
#include "pricing/risk/legs.hpp"

namespace optmc::io {
namespace {

Field source_of_moves(const Inputs& inputs, MovesTables tables) {
    std::vector<Field> given;
    for (const auto& [field, table] :
         {std::pair{Field::factors, tables.factors}, std::pair{Field::history, tables.history},
          std::pair<Field, const Table*>{Field::factor_vol, nullptr}}) {
        if (table != nullptr || inputs.has(field)) given.push_back(field);
    }
    if (given.empty()) {
        throw input_error(
            codes::missing, {},
            message("nothing says how the underlyings move: give {} FILE, {} "
                    "FILE or, for a book on one underlying, {}",
                    mention(Field::factors), mention(Field::history), mention(Field::factor_vol)));
    }
    if (given.size() > 1) {
        refuse(codes::conflict, given[1],
               message("cannot be given with {}: use one source of moves", mention(given[0])));
    }
    return given[0];
}

std::uint32_t horizon_of(const Inputs& inputs) {
    return inputs.get_or_default<std::uint32_t>(Field::horizon_days);
}

bool replays_history(const Inputs& inputs) {
    const auto text = inputs.text(Field::method);
    if (!text || same_name(trim(*text), name_of(Method::monte_carlo))) return false;
    if (same_name(trim(*text), name_of(Method::historical))) return true;
    refuse(Field::method, fmt::format("{} is not allowed: use {}", in_quotes(*text),
                                      optmc::allowed(risk_method_info().domain)));
}

HistorySettings history_settings(const Inputs& inputs, Field source) {
    for (const Field field :
         {Field::history_column, Field::gaps, Field::window, Field::vol_history}) {
        if (field == Field::history_column && inputs.has(Field::fixings)) continue;
        if (const auto text = inputs.text(field); text && source != Field::history) {
            refuse(codes::unused, field,
                   message("{} would not be used: it applies to {}, and the moves come from {}",
                           in_quotes(*text), mention(Field::history), mention(source)));
        }
    }
    HistorySettings settings{.column = inputs.text(Field::history_column),
                             .gaps = inputs.get_or_default<Gaps>(Field::gaps),
                             .window = inputs.get<std::uint32_t>(Field::window)};
    if (settings.column && key_of(*settings.column).empty()) {
        refuse_value(Field::history_column, *settings.column);
    }
    const bool replayed = replays_history(inputs);
    const std::uint32_t least = replayed ? horizon_of(inputs) : 2;
    if (settings.window && *settings.window < least) {
        refuse(codes::not_allowed, Field::window,
               fmt::format("{} is too few: {} takes at least {} daily moves", *settings.window,
                           replayed ? "a move over the horizon" : "an estimate", least));
    }
    return settings;
}

Factors read_factor_vol(const Inputs& inputs, const MovesOptions& options,
                        Diagnostics& diagnostics) {
    if (options.underlyings.size() > 1) {
        refuse(codes::not_allowed, Field::factor_vol,
               message("serves a book on one underlying, and this one is on {}: give {} or {}",
                       quoted_list(options.underlyings), mention(Field::factors),
                       mention(Field::history)));
    }
    const auto vol = std::get<Annual>(inputs.value(Field::factor_vol, options.vol_unit));
    check_unit(Field::factor_vol, vol, diagnostics);
    return {.factors = {{options.underlyings[0], vol.fraction}}, .correlations = {1}};
}

void use_history(DatedHistory history, bool replayed, RiskJob& job, Diagnostics& diagnostics) {
    const std::size_t least = replayed ? job.request.horizon_days + 1 : 3;
    if (history.dates.size() < least) {
        throw input_error(
            codes::missing, {job.source_name},
            fmt::format("{} of prices: {} takes at least {}", counted(history.dates.size(), "day"),
                        replayed ? "a move over the horizon" : "an estimate", least));
    }
    constexpr std::size_t fewest_to_trust = 50;  // a vol from n returns is off by 1 / sqrt(2 n)
    if (!replayed && history.dates.size() <= fewest_to_trust) {
        diagnostics.warn(
            codes::doubtful_history, {job.source_name},
            fmt::format("vols from only {} of prices may be off by over 10%, which the error "
                        "bars leave out",
                        counted(history.dates.size(), "day")));
    }
    job.dates = std::move(history.dates);
    job.history_labels = std::move(history.labels);
    if (replayed) {
        job.request.moves = std::move(history.prices);
    } else {
        job.request.moves = estimate_factors(history.prices);
    }
}

// Corrects the book reader's warnings for risk. A flag that the book does not use may apply to the
// file of moves, and risk does not use premiums or steps.
void revise_unused(const Book& book, Field source, Diagnostics& diagnostics) {
    const auto is_used = [&](Field field) {
        std::erase_if(diagnostics.warnings, [&](const Diagnostic& warning) {
            return warning.code == codes::unused && warning.field == info(field).name;
        });
    };
    is_used(source == Field::history ? Field::date_order : Field::vol_unit);
    if (source == Field::factors) is_used(Field::rate_unit);
    const auto has_premium = [](const auto& terms) { return terms.premium.has_value(); };
    if (book.options.any(has_premium) || std::ranges::any_of(book.stocks, has_premium)) {
        diagnostics.warn(codes::unused, {.field = "premium"},
                         "premium is not used: a loss is counted from today's value");
    }
    if (book.options.any(
            [](const Position& option) { return option.steps > 1U && has_legs(option); })) {
        diagnostics.warn(
            codes::unused, {.field = "steps"},
            "steps is not used by a European vanilla or digital, which is revalued in closed form");
    }
}

Source source_of(const Inputs& inputs, Field table) {
    Source source = load_source(read_file_name(inputs, table).value_or(""));
    source.table = info(table).name;
    source.sheet = sheet_for_table(table, inputs);
    return source;
}

void add_groups(const Book& book, RiskJob& job, Diagnostics& diagnostics) {
    job.request.groups = groups_of(book);
    if (job.request.groups.empty() || std::ranges::max(job.request.groups) < max_risk_groups)
        return;
    job.request.groups.clear();
    diagnostics.warn(codes::over_limit, {.field = info(Field::by).name},
                     fmt::format("there are over {} groups, so none has a VaR of its own: each "
                                 "takes a pass over the scenarios",
                                 max_risk_groups));
}

// If some vols move, those that stay may be a slip.
void find_moving_vols(const BookUnderlyings& underlyings, RiskJob& job, Diagnostics& diagnostics) {
    std::set<std::string_view> given;
    if (const auto* const history = std::get_if<History>(&job.request.moves)) {
        given.insert(history->underlyings.begin(), history->underlyings.end());
    } else {
        for (const Factor& factor : std::get<Factors>(job.request.moves).factors)
            given.insert(factor.underlying);
    }
    for (const std::string& name : underlyings.all) given.erase(name);
    std::vector<std::string> staying;
    for (const std::string& name : underlyings.with_options)
        (given.contains(vol_factor_of(name)) ? job.moving_vols : staying).push_back(name);
    if (job.moving_vols.empty() || staying.empty()) return;
    diagnostics.warn(
        codes::assumed, {job.vol_history_name.empty() ? job.source_name : job.vol_history_name},
        fmt::format("nothing moves the vols of {}, so they stay, and their risk is left out",
                    quoted_list(staying)));
}

}  // namespace

void check_risk_inputs(const Inputs& inputs, MovesTables tables) {
    const Field source = source_of_moves(inputs, tables);
    horizon_of(inputs);
    history_settings(inputs, source);
    if (!replays_history(inputs)) return;
    if (source != Field::history) {
        refuse(codes::conflict, Field::method,
               message("historical replays closing prices: give {} FILE in place of {}",
                       mention(Field::history), mention(source)));
    }
    for (const Field field : {Field::paths, Field::seed, Field::generator}) {
        if (const auto text = inputs.text(field)) {
            refuse(codes::unused, field,
                   fmt::format("{} would not be used: the historical method draws nothing, "
                               "and has a scenario for each day",
                               in_quotes(*text)));
        }
    }
}

RiskJob read_risk_job(const Book& book, const Inputs& inputs, Diagnostics& diagnostics,
                      MovesTables tables) {
    check_risk_inputs(inputs, tables);
    RiskJob job{.source = source_of_moves(inputs, tables)};
    job.request.horizon_days = horizon_of(inputs);
    job.history = history_settings(inputs, job.source);
    revise_unused(book, job.source, diagnostics);
    job.entries = entries_of(book, diagnostics);
    if (book.market) job.request.market = *book.market;
    job.request.table_paths = inputs.get<std::uint64_t>(Field::table_paths);
    add_groups(book, job, diagnostics);
    require_one_spot_each(book, job.entries);
    const BookUnderlyings underlyings = underlyings_in(job.entries);
    const MovesOptions options{
        .underlyings = underlyings.all,
        .with_options = underlyings.with_options,
        // The flags describe the book. These files often come from another system, so their own
        // spelling takes precedence.
        .conventions = {.decimal = inputs.get<DecimalMark>(Field::decimal),
                        .date_order = inputs.get<DateOrder>(Field::date_order),
                        .binding = false},
        .vol_unit = inputs.get<Unit>(Field::vol_unit),
        .rate_unit = inputs.get<Unit>(Field::rate_unit),
        .history = job.history,
    };
    const auto table_or_file = [&](const Table* table, const auto& read) {
        if (table != nullptr) {
            job.source_name = table->name;
            return read(*table);
        }
        Source source = source_of(inputs, job.source);
        job.source_name = source.name;
        return read(std::move(source));
    };
    if (job.source == Field::factor_vol) {
        job.request.moves = read_factor_vol(inputs, options, diagnostics);
    } else if (job.source == Field::factors) {
        job.request.moves = table_or_file(tables.factors, [&](auto&& from) {
            return read_factors(std::forward<decltype(from)>(from), options, diagnostics);
        });
    } else {
        std::optional<Table> vols;
        if (tables.vol_history != nullptr) {
            vols = *tables.vol_history;
        } else if (inputs.has(Field::vol_history)) {
            vols = read_lines(source_of(inputs, Field::vol_history), diagnostics);
        }
        if (vols) job.vol_history_name = vols->name;
        DatedHistory history = table_or_file(tables.history, [&](auto&& from) {
            return read_history(std::forward<decltype(from)>(from), options, diagnostics, vols);
        });
        use_history(std::move(history), replays_history(inputs), job, diagnostics);
    }
    find_moving_vols(underlyings, job, diagnostics);
    return job;
}

}  // namespace optmc::io
