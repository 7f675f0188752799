// The report of `batch`.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "io/output/results.hpp"
#include "io/report/reports.hpp"
#include "io/report/sections.hpp"
#include "io/text/figures.hpp"
#include "io/text/numbers.hpp"

namespace optmc::io {
namespace {

constexpr std::size_t most_batch_rows = 50;

// Of those in `values` that are not `listed`.
void add_rest(std::string_view noun, std::span<const double> values,
              std::span<const std::size_t> listed, std::size_t value_column,
              std::vector<TextRow>& rows, std::vector<double>& bars) {
    if (listed.size() == values.size()) {
        return;
    }
    std::vector<double> others(values.begin(), values.end());
    std::ranges::for_each(listed, [&](std::size_t place) { others[place] = 0; });
    double& rest = bars.emplace_back();
    std::ranges::for_each(others, [&](double value) { rest += value; });
    TextRow& row = rows.emplace_back(value_column + 1);
    row.front() = counted(values.size() - listed.size(), noun);
    row.back() = money(rest);
}

void add_totals_by_underlying(Page& page, const PricedBook& priced, const Totals& totals) {
    std::vector<TextRow> rows{{"underlying", "positions", "value"}};
    if (priced.settings.greeks) {
        rows[0].insert(rows[0].end(), {"delta", "gamma", "vega/point", "theta/day", "rho/bp"});
    }
    std::vector<std::size_t> priced_ones;
    std::vector<double> values;
    for (std::size_t place = 0; place < totals.by_underlying.size(); ++place) {
        if (totals.by_underlying[place].positions > 0) {
            priced_ones.push_back(place);
            values.push_back(totals.by_underlying[place].value);
        }
    }
    const std::vector<std::size_t> listed = largest_in_size(values, most_batch_rows);
    std::vector<double> bars;
    for (const std::size_t place : listed) {
        const Total& total = totals.by_underlying[priced_ones[place]];
        const std::string& name = priced.book.underlyings[priced_ones[place]];
        rows.push_back({name.empty() ? "(unnamed)" : name, with_commas(total.positions),
                        money(bars.emplace_back(total.value))});
        for (const auto greek : total.greeks) {
            rows.back().push_back(greek ? money(*greek) : "");
        }
    }
    add_rest("other underlying", values, listed, 2, rows, bars);
    page.add_panel(Page::Width::full, "Value by underlying", html_table(rows, 1, {bars}));
}

TextRow batch_row(const PricedBook& priced, std::size_t entry, double value) {
    const Book& book = priced.book;
    const Entry& at = book.entries[entry];
    const Position position = book.position(entry);
    const Valuation valuation = priced.valuation(entry);
    const auto error = valuation.std_error;
    TextRow row{
        book.id(entry).empty() ? fmt::format("line {}", at.line) : std::string{book.id(entry)},
        book.underlyings[at.underlying],
        at.kind == Entry::Kind::stock ? "stock" : contract_name(position),
        fmt::to_string(position.quantity),
        rounded(valuation.price, error),
        error ? rounded(*error, error) : "",
        valuation.closed_form ? rounded(*valuation.closed_form, error) : "",
        money(value, error ? std::abs(position.quantity * position.multiplier) * *error : 0)};
    for (const Tail& tail : valuation.tails) {
        row.push_back(money(tail.var, error_of(tail.var_interval)));
        row.push_back(money(tail.es, tail.es_std_error));
    }
    return row;
}

void add_priced_positions(Page& page, const PricedBook& priced) {
    std::vector<TextRow> rows{
        {"id", "underlying", "type", "quantity", "price", "error", "closed form", "value"}};
    const std::size_t value_column = rows[0].size() - 1;
    for (const double level : priced.settings.confidence) {
        rows[0].insert(rows[0].end(), {"VaR " + as_percent(level), "ES " + as_percent(level)});
    }
    std::vector<std::size_t> entries;
    std::vector<double> values;
    for (std::size_t entry = 0; entry < priced.book.entries.size(); ++entry) {
        if (const Valuation valuation = priced.valuation(entry); has_figures(valuation)) {
            entries.push_back(entry);
            values.push_back(position_value(priced.book.position(entry), valuation));
        }
    }
    const std::vector<std::size_t> listed = largest_in_size(values, most_batch_rows);
    std::vector<double> bars;
    for (const std::size_t place : listed) {
        rows.push_back(batch_row(priced, entries[place], bars.emplace_back(values[place])));
    }
    add_rest("other position", values, listed, value_column, rows, bars);
    page.add_panel(Page::Width::full, "Positions by value", html_table(rows, 3, {bars}),
                   "VaR and ES are of each option alone, held to expiry, and do not add up: "
                   "optmc risk gives the book's.");
}

}  // namespace

std::string batch_report(const Inputs& inputs, const PricedBook& priced,
                         std::span<const std::string> warnings) {
    const Totals totals = priced.totals();
    Page page{"batch", priced.book.name, "Each position priced by itself"};
    if (!std::ranges::all_of(priced.result.positions, &Valuation::complete)) {
        page.add_alert("Partial result: some positions were cut short, or not reached.");
    }
    add_bad_rows(page, priced.book);
    std::vector<NamedText> figures{{"Value", money(totals.book.value)},
                                   {"Positions priced", with_commas(totals.book.positions)}};
    const TextRow greek_names{"Delta", "Gamma", "Vega per point", "Theta per day", "Rho per bp"};
    for (std::size_t i = 0; i < greek_names.size(); ++i) {
        if (const auto greek = totals.book.greeks.at(i)) {
            figures.push_back({greek_names[i], money(*greek)});
        }
    }
    page.add_key_figures(figures);
    add_warnings(page, warnings);
    add_totals_by_underlying(page, priced, totals);
    add_priced_positions(page, priced);
    add_inputs(page, inputs, simulation_fields(inputs));
    add_run(page, priced.result.run, std::nullopt);
    return page.finish();
}

}  // namespace optmc::io
