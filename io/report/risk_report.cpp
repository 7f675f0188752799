// The report of `risk`.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "io/report/reports.hpp"
#include "io/report/sections.hpp"
#include "io/text/figures.hpp"
#include "io/text/numbers.hpp"

namespace optmc::io {
namespace {

constexpr std::size_t most_risk_rows = 20;

// ES = VaR + E[(loss - VaR)+] / (1 - confidence), and to first order the error of VaR cancels.
Estimate shortfall_of(std::span<const double> losses, double confidence) {
    std::vector<double> terms(losses.begin(), losses.end());
    const double rank = std::ceil(confidence * static_cast<double>(losses.size()));
    const auto quantile = terms.begin() + static_cast<std::ptrdiff_t>(rank) - 1;
    std::ranges::nth_element(terms, quantile);
    const double var = *quantile;
    for (double& term : terms) {
        term = var + std::max(term - var, 0.0) / (1 - confidence);
    }
    return mean_of(terms);
}

void add_shortfall_convergence(Page& page, const RiskResult& result,
                               std::span<const double> losses) {
    constexpr double least_in_tail = 20;  // with fewer, the band is too noisy to show
    const Tail& tail = result.tails[0];
    const double least = std::min(least_in_tail / (1 - tail.confidence), 1e18);
    std::vector<Estimate> running;
    for (const std::size_t count : growing_counts(static_cast<std::size_t>(least), losses.size())) {
        running.push_back(shortfall_of(losses.first(count), tail.confidence));
    }
    const Estimate whole{static_cast<double>(result.paths), tail.es, tail.es_std_error};
    page.add_panel(Page::Width::half, "Convergence of ES " + as_percent(tail.confidence),
                   convergence_chart({running, whole, std::nullopt, "scenarios"}),
                   fmt::format("The estimate over {}, in its 95% band.",
                               share_of_run(losses.size(), result.paths, "scenario")));
}

void add_risk_charts(Page& page, const RiskOutcome& outcome, std::span<const Tail> tails,
                     std::span<const double> losses) {
    const std::string shown = share_of_run(losses.size(), outcome.result.paths, "scenario");
    page.add_panel(Page::Width::half, "The book's loss", histogram_chart(losses, tails),
                   fmt::format("From {}; VaR and ES are those of the whole run.", shown));
    const auto first = window_of(outcome.job, 0);
    const auto last = window_of(outcome.job, losses.size() - 1);
    if (first && last) {
        page.add_panel(
            Page::Width::half, "Loss by date",
            timeline_chart(losses, tails, format_date(first->end), format_date(last->end)),
            "What today's book would lose if each past move came again.");
    } else if (!tails.empty()) {
        add_shortfall_convergence(page, outcome.result, losses);
    }
}

std::vector<Field> risk_fields(const Inputs& inputs, const RiskJob& job) {
    std::vector<Field> fields = job.is_historical()
                                    ? std::vector{Field::precision, Field::confidence}
                                    : simulation_fields(inputs);
    fields.insert(fields.end(), {Field::horizon_days, Field::method});
    return fields;
}

}  // namespace

std::string risk_report(const ReportContext& context, const RiskOutcome& outcome,
                        std::span<const double> first_losses) {
    using enum Page::Width;
    const RiskResult& result = outcome.result;
    const std::string currency = currency_of(outcome.book);
    Page page{"risk", context.title_or(outcome.book.name),
              fmt::format("{}. {}: {}.{}", describe_book(outcome), describe_moves(outcome),
                          counted(result.paths, "scenario"),
                          date_and_currency(context.inputs, outcome.book))};
    if (!result.complete) page.add_alert("Partial result: the run was stopped.");
    add_bad_rows(page, outcome.book, context.spelling);
    std::vector<NamedText> cards{{currency.empty() ? "Value today" : "Value today, " + currency,
                                  value_text(outcome, result.value),
                                  counted(outcome.job.entries.size(), "position")}};
    const Tails figures = risk_tails(outcome);
    add_tail_figures(figures, cards);
    page.add_key_figures(cards);
    add_warnings(page, context.warnings);
    page.add_panel(full, "Assumptions", html_list(risk_assumptions(outcome)));
    if (!first_losses.empty()) {
        const std::vector<Tail> tails(result.tails.begin(), result.tails.end());
        add_risk_charts(page, outcome, tails, first_losses);
    }

    const std::string measure = outcome.has_contributions() ? "Expected shortfall" : "Value";
    TextTable by_position = contributions_by_position(outcome, most_risk_rows, true);
    if (outcome.has_contributions()) {
        by_position.notes.emplace_back(
            "Each one's mean loss in the book's tail. They add up, and a hedge's is negative.");
    }
    TextTable by_group = contributions_by_group(outcome, most_risk_rows);
    if (!result.group_tails.empty())
        by_group.notes.emplace_back(
            "A group's own VaR is that of its positions alone, in the same scenarios. These do not "
            "add up.");
    TextTable worst = worst_scenario_table(outcome, most_risk_rows, true);
    worst.contents.back() = TextTable::Content::prose;
    worst.notes.emplace_back(
        "Each move is followed by the loss that it causes, time decay included.");
    page.add_table(full, measure + " by " + outcome.groups.heading(), by_group);
    page.add_table(full, measure + " by position", by_position);
    page.add_table(full, "The largest losses", worst);
    page.add_table(full, measure + " by underlying",
                   contributions_by_underlying(outcome, most_risk_rows));
    page.add_table(full, "Factors", factor_table(outcome, most_risk_rows));
    add_unread_columns(page, outcome.book);
    add_inputs(page, context.inputs, risk_fields(context.inputs, outcome.job));
    add_run(page, result.run, digests_of(result));
    return page.finish();
}

}  // namespace optmc::io
