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
    constexpr double least_in_tail = 20;  // or the band itself is too rough to show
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

void add_contributions(Page& page, const RiskOutcome& outcome, std::string_view noun,
                       std::span<const RiskPart> parts, std::string_view caption) {
    std::vector<double> bars;
    for (const RiskPart& part : parts) {
        bars.push_back(part.es.empty() ? part.value : part.es[0]);
    }
    const bool has_shares = outcome.has_contributions();
    page.add_panel(
        Page::Width::half,
        fmt::format("{} by {}", has_shares ? "Expected shortfall" : "Value", noun),
        html_table(contribution_rows(noun, parts, outcome.result.tails), 1, {bars, has_shares}),
        has_shares ? caption : "");
}

void add_worst_scenarios(Page& page, const RiskOutcome& outcome) {
    std::vector<TextRow> rows{{"scenario", "largest moves", "loss"}};
    for (const Scenario& scenario : outcome.result.worst) {
        rows.push_back(
            {outcome.describe(scenario), outcome.largest_moves(scenario, 3), money(scenario.loss)});
    }
    page.add_panel(Page::Width::half, "Worst scenarios", html_table(rows, 2));
}

void add_factor_table(Page& page, const RiskOutcome& outcome, const Factors& moves) {
    constexpr std::size_t largest_matrix_shown = 8;
    const std::vector<std::size_t> used = factors_in_use(moves, outcome.result);
    const bool with_matrix = used.size() > 1 && used.size() <= largest_matrix_shown;
    const auto percent = [](double value) { return significant(100 * value, 3) + "%"; };
    std::vector<TextRow> rows{{"underlying", "vol", "drift"}};
    for (const std::size_t i : std::span{used}.first(std::min(used.size(), most_risk_rows))) {
        const auto& [name, vol, drift] = moves.factors[i];
        rows.push_back({name.empty() ? "(unnamed)" : name, percent(vol), percent(drift)});
        if (with_matrix) {
            rows[0].push_back(name);
            for (const std::size_t j : used) {
                const double correlation = moves.correlations[i * moves.factors.size() + j];
                rows.back().push_back(fmt::format("{:.2f}", correlation));
            }
        }
    }
    if (used.size() > most_risk_rows) {
        rows.push_back({counted(used.size() - most_risk_rows, "other underlying")});
    }
    page.add_panel(Page::Width::half, with_matrix ? "Factors and correlations" : "Factors",
                   html_table(rows, 1),
                   "Only these spots move. Vols, rates and dividends stay as they are today.");
}

std::vector<Field> risk_fields(const Inputs& inputs, const RiskJob& job) {
    std::vector<Field> fields = job.is_historical()
                                    ? std::vector{Field::precision, Field::confidence}
                                    : simulation_fields(inputs);
    fields.insert(fields.end(), {Field::horizon_days, Field::method});
    return fields;
}

}  // namespace

std::string risk_report(const Inputs& inputs, const RiskOutcome& outcome,
                        std::span<const double> first_losses,
                        std::span<const std::string> warnings) {
    const RiskResult& result = outcome.result;
    const std::vector<Tail> tails(result.tails.begin(), result.tails.end());
    Page page{"risk", outcome.book.name,
              fmt::format("{}: {}", outcome.describe_moves(), counted(result.paths, "scenario"))};
    if (!result.complete) {
        page.add_alert("Partial result: the run was stopped.");
    }
    add_bad_rows(page, outcome.book);
    std::vector<NamedText> figures{{"Value today", money(result.value), outcome.describe_book()}};
    add_tail_figures(tails, figures);
    page.add_key_figures(figures);
    add_warnings(page, warnings);
    if (!first_losses.empty()) {
        add_risk_charts(page, outcome, tails, first_losses);
    }
    add_contributions(
        page, outcome, "position", outcome.main_positions(most_risk_rows),
        "Each one's mean loss in the book's tail. They add up, and a hedge's is negative.");
    add_worst_scenarios(page, outcome);
    add_contributions(page, outcome, "underlying", outcome.main_underlyings(most_risk_rows), "");
    if (const auto* const moves = std::get_if<Factors>(&outcome.job.request.moves)) {
        add_factor_table(page, outcome, *moves);
    }
    add_inputs(page, inputs, risk_fields(inputs, outcome.job));
    add_run(page, result.run, result.paths > 0 ? std::optional{result.digest} : std::nullopt);
    return page.finish();
}

}  // namespace optmc::io
