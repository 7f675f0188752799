// The report of `price`.
#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <vector>

#include "io/output/results.hpp"
#include "io/report/reports.hpp"
#include "io/report/sections.hpp"
#include "io/text/figures.hpp"

namespace optmc::io {
namespace {

std::string title_of(const Holding& holding) {
    return fmt::format("{}{}{} {}{}{}", holding.id, holding.id.empty() ? "" : ": ",
                       holding.position.quantity < 0 ? "Written" : "Long",
                       contract_name(holding.position), holding.underlying.empty() ? "" : " on ",
                       holding.underlying);
}

std::vector<NamedText> price_figures(const Result& result) {
    std::vector<NamedText> figures{key_figure("Price per unit", result.price, result.std_error)};
    if (result.payoff.max == 0 && result.closed_form != 0) {
        figures[0].remark = "no path paid, so its error is unknown";
    }
    if (result.closed_form) {
        figures.push_back({"Closed form", significant(*result.closed_form, 8),
                           result.z_score ? fmt::format("z-score {:+.2f}", *result.z_score) : ""});
    }
    add_tail_figures(result.tails, figures);
    return figures;
}

// Mirrored paths are not independent, but their pairs are. Sobol points are not at all.
std::vector<Estimate> running_prices(std::span<const double> payoffs, const Settings& settings) {
    const std::size_t paths_a_sample = settings.antithetic ? 2 : 1;
    std::vector<double> samples(payoffs.size() / paths_a_sample);
    for (std::size_t path = 0; path < samples.size() * paths_a_sample; ++path) {
        samples[path / paths_a_sample] += payoffs[path] / static_cast<double>(paths_a_sample);
    }
    std::vector<Estimate> running;
    for (const std::size_t paths : growing_counts(100, payoffs.size())) {
        Estimate& mean =
            running.emplace_back(mean_of(std::span{samples}.first(paths / paths_a_sample)));
        mean.paths = static_cast<double>(paths);
        if (settings.generator == Generator::sobol) {
            mean.std_error.reset();
        }
    }
    return running;
}

std::string convergence_caption(const Settings& settings, std::string_view paths) {
    std::string caption = fmt::format("The mean discounted payoff over {}", paths);
    if (settings.generator == Generator::sobol) {
        caption += ". It has no band, as Sobol points are not independent.";
    } else {
        caption += settings.antithetic ? ", in the 95% band of their antithetic pairs."
                                       : ", in its 95% band.";
    }
    return caption +
           (settings.control_variate ? " Only the whole run's price has the control variate." : "");
}

void add_price_charts(Page& page, const Position& position, const Settings& settings,
                      const Result& result, std::span<const double> payoffs) {
    const std::string paths = settings.generator == Generator::curand_mt19937
                                  ? counted(payoffs.size(), "other path") + ", drawn by mt19937"
                                  : share_of_run(payoffs.size(), result.paths, "path");
    std::vector<double> losses;
    for (const double payoff : payoffs) {
        losses.push_back(position.quantity * position.multiplier *
                         (position.premium.value_or(result.price) - payoff));
    }
    page.add_panel(Page::Width::half, "The position's loss", histogram_chart(losses, result.tails),
                   fmt::format("From {}; VaR and ES are those of the whole run. The loss is the "
                               "premium less the discounted payoff, times the position's size.",
                               paths));
    const std::vector<Estimate> running = running_prices(payoffs, settings);
    const Estimate whole{static_cast<double>(result.paths), result.price, result.std_error};
    page.add_panel(Page::Width::half, "Convergence of the price",
                   convergence_chart({running, whole, result.closed_form, "paths"}),
                   convergence_caption(settings, paths));
}

void add_price_tables(Page& page, const Result& result) {
    const auto rough = [](double value) { return significant(value, 5); };
    const PayoffStatistics& payoff = result.payoff;
    const std::vector<TextRow> statistics{
        {"", "min", "mean", "max", "stdev"},
        {"Payoff per unit", rough(payoff.min), rough(payoff.mean), rough(payoff.max),
         payoff.stdev ? rough(*payoff.stdev) : ""},
        {"Position's loss", rough(result.loss.min), rough(result.loss.mean),
         rough(result.loss.max)}};
    page.add_panel(Page::Width::half, "Over all paths", html_table(statistics, 1));
    if (!result.greeks) {
        return;
    }
    std::vector<TextRow> rows{{"per unit", "simulated", "standard error", "closed form"}};
    for (const NamedGreek& named : named_greeks) {
        const auto& [value, error, exact] = *result.greeks.*named.member;
        rows.push_back({std::string{named.name}, rounded(value, error),
                        error ? rounded(*error, error) : "", exact ? significant(*exact, 6) : ""});
    }
    page.add_panel(Page::Width::half, "Greeks", html_table(rows, 1),
                   "Vega and rho are per 1.00 of vol and rate, and theta is per year.");
}

std::vector<Field> price_fields(const Inputs& inputs) {
    Diagnostics told_already;
    const TermSet usable = usable_terms(read_terms(inputs, told_already));
    std::vector<Field> fields = simulation_fields(inputs);
    std::ranges::copy_if(term_fields, std::back_inserter(fields),
                         [&](Field field) { return usable[index_of(field)]; });
    return fields;
}

}  // namespace

std::string price_report(const Inputs& inputs, const Holding& holding, const Settings& settings,
                         const Result& result, std::span<const double> first_payoffs) {
    const Position& position = holding.position;
    Page page{
        "price", title_of(holding),
        fmt::format("{} {} to expiry under {}, by {} of {}", significant(position.maturity, 6),
                    position.maturity == 1 ? "year" : "years", name_of(position.model),
                    counted(result.paths, "path"), counted(steps_of(position), "step"))};
    if (!result.complete) {
        page.add_alert("Partial result: stopped after " + counted(result.paths, "path") + ".");
    }
    if (result.paths > 0) {
        page.add_key_figures(price_figures(result));
        add_warnings(page, result.warnings);
        add_price_charts(page, position, settings, result, first_payoffs);
        add_price_tables(page, result);
    }
    add_inputs(page, inputs, price_fields(inputs));
    add_run(page, result.run, result.paths > 0 ? std::optional{result.digest} : std::nullopt);
    return page.finish();
}

}  // namespace optmc::io
