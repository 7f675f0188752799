// Builds the request for Engine::risk from a book and the flags.
#include "io/risk/job.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <map>
#include <utility>

#include "io/text/figures.hpp"
#include "io/text/text.hpp"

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
    for (const Field field : {Field::history_column, Field::gaps, Field::window}) {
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

void require_revaluable(const Book& book, const Entry& entry, bool book_has_names,
                        std::uint32_t horizon_days) {
    if (book_has_names && book.underlyings[entry.underlying].empty()) {
        refuse(codes::missing, Field::underlying, "missing: name it, as the other rows do");
    }
    if (entry.kind == Entry::Kind::option) {
        validate_for_risk(book.options[entry.index], horizon_days);
    }
}

void add_entries(const Book& book, RiskJob& job) {
    for (std::size_t row = 0; row < book.entries.size(); ++row) {
        const Entry& entry = book.entries[row];
        if (entry.kind == Entry::Kind::bad) continue;
        const Position position = book.position(row);
        BookEntry& added = job.entries.emplace_back();
        added.id = is_missing(book.id(row)) ? fmt::format("line {}", entry.line)
                                            : std::string{book.id(row)};
        added.underlying = book.underlyings[entry.underlying];
        added.terms = position;
        if (entry.kind == Entry::Kind::stock) {
            added.terms = optmc::Stock{position.spot, position.quantity, position.multiplier};
        }
        job.lines.push_back(entry.line);
    }
    if (job.entries.empty()) {
        throw input_error(codes::missing, {},
                          fmt::format("{} has no row that can be revalued", book.name));
    }
}

// Returns the underlyings, sorted by name. One with two spots is refused here rather than in the
// engine, so that the error can give the lines.
std::vector<std::string> underlyings_of(const Book& book, const RiskJob& job) {
    const auto spot_of = [&](std::size_t entry) {
        return std::visit([](const auto& terms) { return terms.spot; }, job.entries[entry].terms);
    };
    std::map<std::string_view, std::size_t> first_entries;
    for (std::size_t entry = 0; entry < job.entries.size(); ++entry) {
        const auto [name, first] =
            *first_entries.emplace(job.entries[entry].underlying, entry).first;
        if (spot_of(entry) != spot_of(first)) {
            throw input_error(codes::conflict, {book.name, job.lines[entry], "spot"},
                              fmt::format("{} has two spots, {} here and {} on line {}: give it "
                                          "one, or give each its own name in an underlying column",
                                          name.empty() ? "the underlying" : in_quotes(name),
                                          spot_of(entry), spot_of(first), job.lines[first]));
        }
    }
    std::vector<std::string> names;
    names.reserve(first_entries.size());
    for (const auto& [name, first] : first_entries) names.emplace_back(name);
    return names;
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
    if (std::ranges::any_of(book.options, has_premium) ||
        std::ranges::any_of(book.stocks, has_premium)) {
        diagnostics.warn(codes::unused, {.field = "premium"},
                         "premium is not used: a loss is counted from today's value");
    }
    if (std::ranges::any_of(book.options,
                            [](const Position& option) { return option.steps > 1U; })) {
        diagnostics.warn(codes::unused, {.field = "steps"},
                         "steps is not used: positions are revalued in closed form");
    }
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

Book book_for_risk(Book book, const Inputs& inputs) {
    const std::uint32_t horizon_days = horizon_of(inputs);
    const bool has_names = std::ranges::any_of(book.entries, [&](const Entry& entry) {
        return !book.underlyings[entry.underlying].empty();
    });
    book.refuse_rows([&](std::size_t row) -> std::optional<Diagnostic> {
        try {
            require_revaluable(book, book.entries[row], has_names, horizon_days);
            return std::nullopt;
        } catch (const InputError& error) {
            Diagnostic fault = error.diagnostic();
            const std::string_view id = book.id(row);
            fault.message = message("{}{}: {}", id.empty() ? "" : in_quotes(id) + ": ", fault.field,
                                    fault.message);
            return fault;
        }
    });
    return book;
}

RiskJob read_risk_job(const Book& book, const Inputs& inputs, Diagnostics& diagnostics,
                      MovesTables tables) {
    check_risk_inputs(inputs, tables);
    RiskJob job{.source = source_of_moves(inputs, tables)};
    job.request.horizon_days = horizon_of(inputs);
    job.history = history_settings(inputs, job.source);
    revise_unused(book, job.source, diagnostics);
    add_entries(book, job);
    const std::vector<std::string> underlyings = underlyings_of(book, job);
    const MovesOptions options{
        .underlyings = underlyings,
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
        Source source = load_source(read_file_name(inputs, job.source).value_or(""));
        source.table = info(job.source).name;
        source.sheet = sheet_for_table(job.source, inputs);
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
        DatedHistory history = table_or_file(tables.history, [&](auto&& from) {
            return read_history(std::forward<decltype(from)>(from), options, diagnostics);
        });
        use_history(std::move(history), replays_history(inputs), job, diagnostics);
    }
    return job;
}

}  // namespace optmc::io
