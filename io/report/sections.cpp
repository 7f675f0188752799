// What the reports of all the commands have in common.
#include "io/report/sections.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "io/output/results.hpp"
#include "io/output/trades.hpp"
#include "io/text/fault_group.hpp"
#include "io/text/figures.hpp"
#include "io/text/numbers.hpp"
#include "io/text/text.hpp"
#include "optmc/machine.hpp"

namespace optmc::io {

NamedText key_figure(std::string name, const Figure& figure) {
    NamedText card{std::move(name), figure.value};
    if (!figure.std_error.empty()) {
        card.detail = "standard error " + figure.std_error;
    } else if (!figure.interval.empty()) {
        card.detail = "95% interval " + figure.interval;
    }
    return card;
}

void add_tail_figures(const Tails& tails, std::vector<NamedText>& figures) {
    for (const auto& [confidence, var, es] : tails.figures) {
        figures.push_back(key_figure("VaR " + confidence, var));
        figures.push_back(key_figure("Expected shortfall " + confidence, es));
    }
}

std::string share_of_run(std::size_t shown, std::uint64_t all, std::string_view noun) {
    return (shown < all ? "the first " : "all ") + counted(shown, noun);
}

std::vector<std::size_t> growing_counts(std::size_t least, std::size_t most) {
    std::vector<std::size_t> counts;
    for (std::size_t count = most / 2 * 2; count >= least; count = count * 15 / 16 / 2 * 2) {
        counts.push_back(count);
    }
    std::ranges::reverse(counts);
    return counts;
}

Estimate mean_of(std::span<const double> values) {
    const auto count = static_cast<double>(values.size());
    const auto [least, most] = std::ranges::minmax(values);
    const double scale = most > least ? most - least : 1;  // so that no square overflows
    double sum = 0;
    double squares = 0;
    for (const double value : values) {
        const double offset = (value - values[0]) / scale;
        sum += offset;
        squares += offset * offset;
    }
    const double variance = std::max(squares - sum * sum / count, 0.0) / (count - 1);
    return {count, values[0] + scale * (sum / count), scale * std::sqrt(variance / count)};
}

void add_warnings(Page& page, std::span<const std::string> warnings) {
    page.add_panel(Page::Width::full, "Warnings", html_list(warnings));
}

void add_bad_rows(Page& page, const Book& book, Spelling spelling) {
    if (book.errors.empty()) return;
    page.add_alert(fmt::format("Partial result: {} skipped, and in no figure here.",
                               counted(book.bad_rows(), "bad row")));
    page.add_panel(Page::Width::full, "Skipped rows",
                   html_list(bad_rows_by_kind(book.errors, spelling)));
}

void add_unread_columns(Page& page, const Book& book) {
    std::vector<std::string> lists;
    for (const auto& [file, headers] :
         {std::pair{"book", &book.unread_columns}, {"market file", &book.unread_market_columns}}) {
        if (!headers->empty())
            lists.push_back(fmt::format("In the {}: {}", file, quoted_list(*headers)));
    }
    page.add_panel(Page::Width::full, "Columns not read", html_list(lists));
}

void add_contract(Page& page, const Trade& trade) {
    if (const auto contract = paying_contract(trade)) {
        const std::string name =
            trade.contract ? contract->name() : std::string{name_of(trade.position.payoff)};
        page.add_panel(Page::Width::full, "Contract: " + name, html_code(contract->text()));
    }
}

std::string date_and_currency(const Inputs& inputs, const Book& book) {
    std::optional<Date> today = inputs.get<Date>(Field::valuation_date);
    if (!today && book.market) today = book.market->today;
    const std::string currency = currency_of(book);
    return (today ? fmt::format(" Valued on {}.", format_date(*today)) : "") +
           (currency.empty() ? "" : fmt::format(" Amounts are in {}.", currency));
}

void add_inputs(Page& page, const Inputs& inputs, std::span<const Field> in_force) {
    using enum Group;
    std::vector<NamedText> terms;
    for (const Field field : fields_in(std::array{position, trade, market, units, books, risk,
                                                  stress, simulation, exercise})) {
        const FieldInfo& about = info(field);
        const auto text = inputs.text(field);
        if (field == Field::contract && text && text->find('\n') != std::string::npos) continue;
        if (text && field != Field::scenarios) {
            terms.push_back(
                {std::string{about.name}, fmt::to_string(fmt::join(split(*text, '\n'), ", "))});
        } else if (std::ranges::count(in_force, field) > 0 && !about.fallback.empty() &&
                   about.domain.kind != Kind::toggle) {
            terms.push_back({std::string{about.name}, std::string{about.fallback}, "default"});
        }
    }
    page.add_panel(Page::Width::full, "Inputs", html_terms(terms));
}

std::vector<Field> simulation_fields(const Inputs& inputs) {
    std::vector<Field> fields = fields_in(std::array{Group::simulation});
    if (inputs.has(Field::target_error)) {
        std::erase(fields, Field::paths);  // it has no default under a target error
    }
    return fields;
}

void add_run(Page& page, const RunInfo& run, const std::vector<NamedText>& digests) {
    const BuildInfo build = build_info();
    std::vector<NamedText> terms{{"time", duration(run.seconds)},
                                 {"hardware", hardware_of(run)},
                                 {"version", build.version},
                                 {"commit", build.commit}};
    terms.insert(terms.end(), digests.begin(), digests.end());
    page.add_panel(Page::Width::full, "Run", html_terms(terms));
}

}  // namespace optmc::io
