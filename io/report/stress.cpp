#include "io/report/stress.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "io/report/sections.hpp"
#include "io/text/figures.hpp"
#include "io/text/numbers.hpp"

namespace optmc::io {
namespace {

std::optional<double> error_in(const StressFigure& figure) {
    return figure.std_error > 0 ? std::optional{figure.std_error} : std::nullopt;
}

TextTable heat_map(const StressOutcome& outcome, const ShockGrid& grid, std::size_t rate) {
    TextTable table{.rows = {{"spot"}}};
    for (const double vol : grid.vols) table.rows[0].push_back("vol " + shock_text(vol));
    double largest_error = 0;
    for (std::size_t spot = 0; spot < grid.spots.size(); ++spot) {
        TextRow& row = table.rows.emplace_back(TextRow{shock_text(grid.spots[spot])});
        std::vector<double>& heat = table.heat.emplace_back();
        for (std::size_t vol = 0; vol < grid.vols.size(); ++vol) {
            const StressFigure& loss =
                outcome.result.scenarios[grid.index_of(spot, vol, rate)].loss;
            row.push_back(money(loss.value, error_in(loss)));
            heat.push_back(loss.value);
            largest_error = std::max(largest_error, loss.std_error);
        }
    }
    if (largest_error > 0)
        table.notes.push_back(
            fmt::format("The largest standard error is {}.", money(largest_error, largest_error)));
    return table;
}

// "* spot -20%, vol +10%; ACME spot -35%".
std::string shocks_text(const StressScenario& scenario) {
    std::vector<std::string> parts;
    for (const auto& [underlying, spot, vol, rate] : scenario.shocks) {
        std::vector<std::string> moves;
        for (const auto& [name, shock] : {std::pair{"spot", spot}, {"vol", vol}, {"rate", rate}}) {
            if (shock != 0) moves.push_back(fmt::format("{} {}", name, shock_text(shock)));
        }
        if (moves.empty()) moves.emplace_back("unchanged");
        parts.push_back(
            fmt::format("{}: {}", underlying.empty() ? "all" : underlying, fmt::join(moves, ", ")));
    }
    return fmt::to_string(fmt::join(parts, "; "));
}

TextTable scenario_list(const StressOutcome& outcome) {
    using enum TextTable::Content;
    TextTable table{.rows = {{"scenario", "loss"}},
                    .contents = {words, figure, prose},
                    .bars_are_losses = true};
    if (!outcome.grid) table.rows[0].emplace_back("shocks");
    for (std::size_t k = 0; k < outcome.request.scenarios.size(); ++k) {
        const StressScenario& scenario = outcome.request.scenarios[k];
        const StressFigure& loss = outcome.result.scenarios[k].loss;
        table.rows.push_back({scenario.name, stress_figure(loss)});
        if (!outcome.grid) table.rows.back().push_back(shocks_text(scenario));
        table.bars.push_back(loss.value);
    }
    return table;
}

}  // namespace

std::string stress_figure(const StressFigure& figure) {
    const std::optional<double> error = error_in(figure);
    return money(figure.value, error) + (error ? " +/- " + money(*error, error) : "");
}

std::vector<TitledTable> loss_tables(const StressOutcome& outcome, std::size_t most_columns) {
    if (!outcome.grid || outcome.grid->vols.size() > most_columns)
        return {{"Loss by scenario", scenario_list(outcome)}};
    const ShockGrid& grid = *outcome.grid;
    std::vector<TitledTable> tables;
    for (std::size_t rate = 0; rate < grid.rates.size(); ++rate) {
        const bool is_plain = grid.rates.size() == 1 && grid.rates[0] == 0;
        tables.push_back(
            {"Loss by spot and vol" + (is_plain ? "" : ", rate " + shock_text(grid.rates[rate])),
             heat_map(outcome, grid, rate)});
    }
    return tables;
}

TextTable stress_by_group(const StressOutcome& outcome) {
    using enum TextTable::Content;
    const std::vector<StressLoss>& scenarios = outcome.result.scenarios;
    const std::size_t worst = outcome.worst();
    TextTable table{.rows = {{"By " + outcome.groups.heading(), "value", "loss in the worst",
                              "its own worst", "in"}},
                    .contents = {name, figure, figure, figure, words}};
    const std::vector<StressOutcome::Group> groups = outcome.by_group();
    for (std::size_t i = 0; i < groups.size(); ++i) {
        const auto own = std::ranges::max_element(
            scenarios, {}, [&](const StressLoss& one) { return one.group_losses[i].value; });
        table.rows.push_back({outcome.groups.name(groups[i].number), money(groups[i].value),
                              stress_figure(scenarios[worst].group_losses[i]),
                              stress_figure(own->group_losses[i]),
                              outcome.request.scenarios[own - scenarios.begin()].name});
    }
    return table;
}

TextTable stress_by_position(const StressOutcome& outcome, std::size_t most_rows, bool with_terms) {
    using enum TextTable::Content;
    const StressLoss& worst = outcome.result.scenarios[outcome.worst()];
    TextTable table{.rows = {{"By position", "value", "loss in the worst"}},
                    .contents = {name},
                    .bars_are_losses = true};
    for (const std::size_t entry : largest_in_size(worst.position_losses, most_rows)) {
        const bool is_exact = outcome.result.revaluations[entry] == Revaluation::formula;
        table.rows.push_back(
            {outcome.entries[entry].id,
             money(outcome.result.position_values[entry],
                   is_exact ? std::nullopt : error_in(outcome.result.value)),
             money(worst.position_losses[entry], is_exact ? std::nullopt : error_in(worst.loss))});
        if (with_terms)
            table.rows.back().insert(table.rows.back().begin() + 1,
                                     terms_of_row(outcome.book, outcome.rows[entry]));
        table.bars.push_back(worst.position_losses[entry]);
    }
    if (with_terms) table.rows[0].insert(table.rows[0].begin() + 1, "terms");
    if (with_terms) table.contents.push_back(prose);
    if (outcome.entries.size() > most_rows)
        table.notes.push_back(fmt::format("These are the largest of {}.",
                                          counted(outcome.entries.size(), "position")));
    return table;
}

std::string describe_revaluations(const StressResult& result) {
    const auto exact =
        static_cast<std::uint64_t>(std::ranges::count(result.revaluations, Revaluation::formula));
    if (exact == result.revaluations.size()) return "all by formula";
    return fmt::format("{} by formula, and {} by simulation on {}", with_commas(exact),
                       with_commas(result.revaluations.size() - exact),
                       counted(result.paths, "path"));
}

std::string stress_report(const ReportContext& context, const StressOutcome& outcome) {
    using enum Page::Width;
    constexpr std::size_t most_rows = 20;
    constexpr std::size_t most_columns = 64;
    const StressResult& result = outcome.result;
    const std::size_t worst = outcome.worst();
    Page page{
        "stress", context.title_or(outcome.book.name),
        fmt::format("The loss today under {}.{}", counted(result.scenarios.size(), "scenario"),
                    date_and_currency(context.inputs, outcome.book))};
    add_bad_rows(page, outcome.book, context.spelling);
    const std::vector<NamedText> cards{
        {"Value today", stress_figure(result.value), counted(outcome.entries.size(), "position")},
        {"Worst loss", stress_figure(result.scenarios[worst].loss),
         outcome.request.scenarios[worst].name}};
    page.add_key_figures(cards);
    add_warnings(page, context.warnings);
    for (auto& [title, table] : loss_tables(outcome, most_columns)) {
        table.notes.emplace_back(table.heat.empty()
                                     ? "A negative loss is a gain."
                                     : "Red is a loss, and blue a gain, which is negative.");
        page.add_table(table.heat.empty() || table.rows[0].size() > 4 ? full : half, title, table);
    }
    page.add_table(full, "Loss by " + outcome.groups.heading(), stress_by_group(outcome));
    page.add_table(full, "The worst scenario: " + outcome.request.scenarios[worst].name,
                   stress_by_position(outcome, most_rows, true));
    page.add_panel(
        full, "Assumptions",
        html_list(std::vector<std::string>{
            "The shocks come at once. No time passes, and nothing is traded.",
            fmt::format("Every position is revalued in full: {}.", describe_revaluations(result)),
            "Spot shocks are relative. Vol and rate shocks are added, and each vol stays with its "
            "strike.",
            "Strikes, barriers and the prices that contracts were struck at stay as they are."}));
    add_unread_columns(page, outcome.book);
    add_inputs(page, context.inputs,
               result.paths > 0 ? std::vector{Field::paths, Field::seed, Field::generator}
                                : std::vector<Field>{});
    add_run(page, result.run);
    return page.finish();
}

}  // namespace optmc::io
