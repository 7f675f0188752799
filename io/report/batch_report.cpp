// The report of `batch`.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <set>
#include <string_view>
#include <utility>
#include <vector>

#include "io/output/results.hpp"
#include "io/report/exercise.hpp"
#include "io/report/reports.hpp"
#include "io/report/sections.hpp"
#include "io/report/sensitivities.hpp"
#include "io/report/smiles.hpp"
#include "io/text/figures.hpp"
#include "io/text/numbers.hpp"

namespace optmc::io {
namespace {

constexpr std::size_t most_batch_rows = 50;
constexpr std::size_t most_contracts_shown = 10;
constexpr double unknown_error = std::numeric_limits<double>::quiet_NaN();  // so is any sum with it

// Gives a bar to each row of the table, whose rows are those `listed` of `values`. The values that
// are not listed are summed in one more row. Each error is at least that of its value.
void add_bars_and_rest(TextTable& table, const PricedBook& priced, std::string_view noun,
                       std::vector<double> values, std::vector<double> errors,
                       std::span<const std::size_t> listed) {
    for (const std::size_t i : listed) {
        table.bars.push_back(std::exchange(values[i], 0));
        errors[i] = 0;
    }
    if (listed.size() == values.size()) return;
    const TextRow& headings = table.rows[0];
    TextRow row(std::ranges::find(headings, in_report_currency("value", priced)) -
                headings.begin());
    row[0] = counted(values.size() - listed.size(), noun);
    const BoundedSum rest{std::accumulate(values.begin(), values.end(), 0.0),
                          std::accumulate(errors.begin(), errors.end(), 0.0)};
    table.bars.push_back(rest.value);
    row.push_back(total_figure(rest).with_error());
    table.rows.push_back(std::move(row));
}

// The largest totals' values, and their cash Greeks. `noun` is what one total is of.
void add_totals(Page& page, const PricedBook& priced, const std::string& heading,
                const std::string& noun, std::span<const Total> totals) {
    std::vector<double> values;
    std::vector<double> errors;
    for (const Total& total : totals) {
        values.push_back(total.value.value);
        errors.push_back(total.value.std_error_bound.value_or(unknown_error));
    }
    const std::vector<std::size_t> listed = largest_in_size(values, most_batch_rows);
    std::vector<Total> shown(listed.size());
    std::ranges::transform(listed, shown.begin(), [&](std::size_t i) { return totals[i]; });
    TextTable table = total_table(priced, heading, shown);
    add_bars_and_rest(table, priced, "other " + noun, std::move(values), std::move(errors), listed);
    page.add_table(Page::Width::full, "Value by " + heading, table);
    page.add_table(Page::Width::full, "Cash Greeks by " + heading,
                   cash_greek_table(priced, heading, shown));
}

TextTable largest_positions(const PricedBook& priced) {
    std::vector<std::size_t> entries;
    std::vector<double> values;
    std::vector<double> errors;
    for (const std::size_t entry : priced.good_entries()) {
        if (const PositionRow row = priced.row(entry); has_figures(row.valuation)) {
            entries.push_back(entry);
            values.push_back(converted_value(row));
            errors.push_back(std::abs(row.position.quantity * row.position.multiplier) *
                             row.exchange_rate * row.valuation.std_error.value_or(unknown_error));
        }
    }
    const std::vector<std::size_t> listed = largest_in_size(values, most_batch_rows);
    std::vector<std::size_t> shown(listed.size());
    std::ranges::transform(listed, shown.begin(), [&](std::size_t i) { return entries[i]; });
    TextTable table = position_table(priced, shown);
    add_bars_and_rest(table, priced, "other position", std::move(values), std::move(errors),
                      listed);
    table.notes.emplace_back(priced.is_all_formulas()
                                 ? "Every option is priced by formula, and so has no tails."
                                 : "VaR and ES are of each option alone, held to its end, and do "
                                   "not add up: optmc risk gives the book's.");
    return table;
}

TextTable largest_early_exercises(const PricedBook& priced) {
    std::vector<std::size_t> entries;
    std::vector<double> values;
    for (const std::size_t entry : priced.good_entries()) {
        if (const PositionRow row = priced.row(entry); row.valuation.exercise) {
            entries.push_back(entry);
            values.push_back(converted_value(row));
        }
    }
    std::vector<std::size_t> shown = largest_in_size(values, most_batch_rows);
    for (std::size_t& index : shown) index = entries[index];
    TextTable table = exercise_table(priced, shown);
    table.notes = meanings_of_prices(priced);
    if (shown.size() < entries.size()) {
        table.notes.push_back(
            fmt::format("The JSON and the CSV have {}.",
                        counted(entries.size() - shown.size(), "smaller position")));
    }
    return table;
}

void add_book_cash_flows(Page& page, const PricedBook& priced) {
    std::vector<DatedAmount> payments;
    std::size_t contracts = 0;
    for (const std::size_t entry : priced.good_entries()) {
        const PositionRow row = priced.row(entry);
        const double units = row.position.quantity * row.position.multiplier * row.exchange_rate;
        contracts += row.valuation.cash_flows.empty() ? 0 : 1;
        for (const CashFlow& flow : row.valuation.cash_flows) {
            if (flow.payment != 0) payments.push_back({flow.time, units * flow.payment});
        }
    }
    page.add_panel(Page::Width::half, "Expected cash flows",
                   dated_bar_chart(payments, "The expected payments of the contracts, by date"),
                   fmt::format("The mean payments to the book from its {}, not discounted. Its "
                               "other positions are left out.",
                               counted(contracts, "contract")));
}

// The first few that the book's own files hold, each once.
void add_own_contracts(Page& page, const Book& book) {
    std::set<std::string_view> texts;
    for (const auto& trade : book.trades) {
        if (trade && trade->contract && texts.insert(trade->contract->text()).second) {
            add_contract(page, *trade);
            if (texts.size() == most_contracts_shown) return;
        }
    }
}

NamedText total_card(std::string name, const BoundedSum& sum) {
    const Figure figure = total_figure(sum);
    return {std::move(name), figure.value,
            figure.std_error.empty() ? "" : "standard error at most " + figure.std_error};
}

}  // namespace

std::string batch_report(const ReportContext& context, const PricedBook& priced) {
    const Total& total = priced.total();
    Page page{"batch", context.title_or(priced.book.name), "Each position priced by itself"};
    if (!std::ranges::all_of(priced.result.positions, &Valuation::complete)) {
        page.add_alert("Partial result: some positions were cut short, or not reached.");
    }
    add_bad_rows(page, priced.book, context.spelling);
    std::vector<NamedText> cards{total_card(in_report_currency("Value", priced), total.value),
                                 {"Positions priced", with_commas(total.positions)}};
    const TextRow greek_names{"Delta", "Gamma", "Vega per point", "Theta per day", "Rho per bp"};
    for (std::size_t i = 0; i < greek_names.size(); ++i) {
        if (const auto& greek = total.greeks.at(i))
            cards.push_back(total_card(greek_names[i], *greek));
    }
    if (priced.settings.greeks) {
        cards.push_back(total_card("Cash delta", total.cash[0]));
        cards.push_back(total_card("Cash gamma for 1%", total.cash[1]));
    }
    page.add_key_figures(cards);
    add_warnings(page, context.warnings);
    add_totals(page, priced, priced.groups.heading(), "group", priced.by_group());
    add_totals(page, priced, "underlying", "underlying", priced.by_underlying());
    page.add_table(Page::Width::full, "Positions by value", largest_positions(priced));
    page.add_table(Page::Width::full, "Early exercise, per unit", largest_early_exercises(priced));
    add_sensitivities(page, shown_sensitivities(priced));
    if (!priced.book.trades.empty()) add_book_cash_flows(page, priced);
    add_smiles(page, priced.terms_of_trades());
    add_own_contracts(page, priced.book);
    add_unread_columns(page, priced.book);
    add_inputs(page, context.inputs,
               priced.is_all_formulas() ? std::vector<Field>{} : simulation_fields(context.inputs));
    add_run(page, priced.result.run);
    return page.finish();
}

}  // namespace optmc::io
