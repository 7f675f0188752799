// The figures of `batch`, for people.
#include <fmt/format.h>

#include <array>
#include <cmath>
#include <utility>

#include "io/report/tables.hpp"
#include "io/text/figures.hpp"
#include "io/text/numbers.hpp"
#include "pricing/position/forward.hpp"

namespace optmc::io {
namespace {

constexpr std::array greek_headings{"delta", "gamma", "vega/point", "theta/day", "rho/bp"};
constexpr std::array cash_headings{"cash delta", "cash gamma/1%"};

// Scales a figure per unit to the whole position, keeping the digits that its error supports.
std::string scaled(double value, std::optional<double> error, double scale) {
    return rounded(scale * value, error ? std::optional{std::abs(scale) * *error} : std::nullopt);
}

// "call 100", "up-out call 100/120, heston".
std::string type_cell(const Position& position, const Trade* trade) {
    std::string text = kind_of(position, trade);
    if (!std::isnan(position.strike)) text += fmt::format(" {}", position.strike);
    if (!std::isnan(position.barrier)) text += fmt::format("/{}", position.barrier);
    return is_lognormal(position.model) ? text
                                        : fmt::format("{}, {}", text, name_of(position.model));
}

// Starts a row with the entry's id and underlying.
TextRow& add_entry_row(TextTable& table, const PricedBook& priced, std::size_t entry) {
    const PositionRow at = priced.row(entry);
    TextRow& row = table.rows.emplace_back();
    row.reserve(table.rows[0].size());
    row.push_back(name_of_entry(priced, entry));
    row.emplace_back(at.underlying);
    return row;
}

// It is shown wherever the figures beside it could be in different currencies.
bool shows_currency(const Book& book) {
    return book.currencies.size() > 2 || !book.report_currency.empty();
}

void add_position_cells(TextRow& row, const PricedBook& priced, std::size_t entry) {
    const Entry::Kind kind = priced.book.entries[entry].kind;
    const PositionRow at = priced.row(entry);
    const Position& position = at.position;
    const Valuation& valuation = at.valuation;
    if (kind == Entry::Kind::bad) {
        row.emplace_back("skipped");
        return;
    }
    row.push_back(kind == Entry::Kind::stock ? "stock" : type_cell(position, at.trade));
    row.push_back(fmt::to_string(position.quantity));
    if (!has_figures(valuation)) {
        row.emplace_back("not reached");
        return;
    }
    const double units = position.quantity * position.multiplier;
    const auto error = valuation.std_error;
    const bool is_formula = is_formula_alone(valuation);
    row.push_back(figure_text(valuation, valuation.price, error));
    row.push_back(is_formula ? "formula" : error ? rounded(*error, error) : "-");
    row.push_back(valuation.closed_form ? figure_text(valuation, *valuation.closed_form, error)
                                        : "-");
    const bool is_exact = is_formula || (at.trade != nullptr && at.trade->linear_type);
    const auto worth = [&](double size) {
        return is_exact ? money(size * valuation.price) : scaled(valuation.price, error, size);
    };
    row.push_back(worth(units));
    if (shows_currency(priced.book)) row.emplace_back(priced.book.currency(entry));
    if (!priced.book.report_currency.empty()) row.push_back(worth(units * at.exchange_rate));
    // This sets the digits of a tail that has no error of its own.
    const double rough = std::abs(units) * valuation.payoff.stdev.value_or(0) /
                         std::sqrt(static_cast<double>(valuation.paths));
    for (const Tail& tail : valuation.tails) {
        row.push_back(rounded(tail.var, error_of(tail.var_interval).value_or(rough)));
        row.push_back(rounded(tail.es, tail.es_std_error.value_or(rough)));
    }
}

}  // namespace

TextTable position_table(const PricedBook& priced, std::span<const std::size_t> entries) {
    using enum TextTable::Content;
    TextTable table{.rows = {{"id", "underlying", "type", "quantity", "price", "error",
                              "closed form", "value"}},
                    .contents = {name, name, words}};
    if (shows_currency(priced.book)) table.rows[0].emplace_back("currency");
    if (!priced.book.report_currency.empty()) {
        table.rows[0].push_back(in_report_currency("value", priced));
    }
    for (const double confidence : priced.settings.confidence) {
        if (priced.is_all_formulas()) break;
        table.rows[0].push_back("var " + as_percent(confidence));
        table.rows[0].push_back("es " + as_percent(confidence));
    }
    for (const std::size_t entry : entries) {
        add_position_cells(add_entry_row(table, priced, entry), priced, entry);
    }
    return table;
}

TextTable greek_table(const PricedBook& priced, std::span<const std::size_t> entries) {
    TextTable table{.contents = {TextTable::Content::name, TextTable::Content::name}};
    TextRow& headings = table.rows.emplace_back(greek_headings.begin(), greek_headings.end());
    headings.insert(headings.begin(), {"id", "underlying"});
    headings.insert(headings.end(), cash_headings.begin(), cash_headings.end());
    if (shows_currency(priced.book)) headings.emplace_back("currency");
    for (const std::size_t entry : entries) {
        TextRow& row = add_entry_row(table, priced, entry);
        const PositionRow at = priced.row(entry);
        if (!at.valuation.greeks) continue;
        for (const NamedGreek& named : named_greeks) {
            const Greek greek = position_greek(at, named);
            row.push_back(figure_text(at.valuation, greek.value, greek.std_error));
        }
        for (const Greek& cash : cash_greeks(at)) row.push_back(money(cash.value, cash.std_error));
        if (shows_currency(priced.book)) row.emplace_back(priced.book.currency(entry));
        const std::span<const UnderlyingGreeks> several = greeks_by_underlying(at.valuation);
        if (!several.empty()) row[2] = row[3] = row[4] = "";  // each has a row of its own below
        for (std::size_t i = 0; i < several.size(); ++i) {
            TextRow& own = table.rows.emplace_back(TextRow{"", several[i].underlying});
            for (const Greek& greek : position_greeks_by(at, i)) {
                own.push_back(rounded(greek.value, greek.std_error));
            }
        }
    }
    return table;
}

Figure total_figure(const BoundedSum& sum) {
    const auto bound = sum.std_error_bound;
    return {money(sum.value, bound), bound > 0 ? money(bound.value_or(0), bound) : ""};
}

std::string in_report_currency(std::string_view heading, const PricedBook& priced) {
    const std::string& currency = priced.book.report_currency;
    return currency.empty() ? std::string{heading} : fmt::format("{} in {}", heading, currency);
}

TextTable cash_greek_table(const PricedBook& priced, std::string_view heading,
                           std::span<const Total> totals) {
    if (!priced.settings.greeks) return {};
    TextTable table{.rows = {TextRow{std::string{heading}}},
                    .contents = {TextTable::Content::name}};
    for (const char* const cash : cash_headings)
        table.rows[0].push_back(in_report_currency(cash, priced));
    for (const Total& total : totals) {
        table.rows.push_back({name_or_unnamed(total.name), total_figure(total.cash[0]).with_error(),
                              total_figure(total.cash[1]).with_error()});
    }
    return table;
}

TextTable total_table(const PricedBook& priced, std::string_view heading,
                      std::span<const Total> totals) {
    TextTable table{
        .rows = {{std::string{heading}, "positions", in_report_currency("value", priced)}},
        .contents = {TextTable::Content::name}};
    if (priced.total().value.std_error_bound > 0) {
        table.notes.emplace_back(
            "A total's +/- is the most that its standard error can be: the sum of its positions' "
            "errors. They share their random numbers, so a hedge's errors partly cancel.");
    }
    const std::size_t greeks = priced.settings.greeks ? greek_headings.size() : 0;
    for (std::size_t i = 0; i < greeks; ++i) table.rows[0].emplace_back(greek_headings.at(i));
    for (const Total& total : totals) {
        table.rows.push_back({name_or_unnamed(total.name), with_commas(total.positions),
                              total_figure(total.value).with_error()});
        for (const auto& greek : std::span{total.greeks}.first(greeks)) {
            table.rows.back().push_back(greek ? total_figure(*greek).with_error() : "");
        }
    }
    return table;
}

std::string terms_of_row(const Book& book, std::size_t row) {
    const Holding held = book.holding(row);
    const Position& position = held.position;
    const bool is_stock = book.entries[row].kind == Entry::Kind::stock;
    const bool has_list = held.trade && !held.trade->underlyings.empty();
    const double size = std::abs(position.quantity);
    std::string text = fmt::format("{} {} {}", position.quantity < 0 ? "short" : "long",
                                   size == std::floor(size) && size < 1e15
                                       ? with_commas(static_cast<std::uint64_t>(size))
                                       : significant(size, 6),
                                   is_stock ? "stock" : type_cell(position, held.trade.get()));
    if (position.multiplier != 1) text += fmt::format(" (x {})", position.multiplier);
    if (has_list || !held.underlying.empty())
        text += fmt::format(" {} {}", is_stock ? "of" : "on",
                            has_list ? underlyings_text(*held.trade) : held.underlying);
    if (is_stock) return text;
    return held.dates ? text + ", to " + format_date(held.dates->expiry)
                      : fmt::format("{}, {} years", text, significant(position.maturity, 3));
}

std::string currency_of(const Book& book) {
    if (!book.report_currency.empty()) return book.report_currency;
    const auto is_other = [&](const Entry& entry) {
        return entry.currency != book.entries[0].currency;
    };
    return std::ranges::any_of(book.entries, is_other) ? "" : std::string{book.currency(0)};
}

}  // namespace optmc::io
