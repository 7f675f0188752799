// The report of `price`.
#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <vector>

#include "io/output/results.hpp"
#include "io/output/trades.hpp"
#include "io/report/exercise.hpp"
#include "io/report/reports.hpp"
#include "io/report/sections.hpp"
#include "io/report/sensitivities.hpp"
#include "io/report/smiles.hpp"
#include "io/text/figures.hpp"

namespace optmc::io {
namespace {

constexpr std::size_t most_dated_rows = 12;
constexpr std::size_t most_underlying_rows = 50;
constexpr std::size_t most_crossed_underlyings = 6;

std::vector<NamedText> price_cards(const PricedPosition& priced) {
    const PriceFigures figures = price_figures(priced.result);
    std::vector<NamedText> cards{key_figure("Price per unit", figures.price)};
    if (is_formula_alone(priced.result)) return {{cards[0].name, cards[0].text, "by formula"}};
    if (figures.no_path_paid) cards[0].detail = "no path paid, so its error is unknown";
    if (!figures.closed_form.empty()) {
        cards.push_back({"Closed form", figures.closed_form, figures.z_score});
    }
    const ExerciseFigures early = exercise_figures(priced.result);
    if (early.has_both_bounds()) {
        const bool is_holders =
            priced.result.exercise && priced.result.exercise->rights == Rights::holder;
        cards.push_back(is_holders ? key_figure("Upper bound", early.upper)
                                   : key_figure("Lower bound", early.lower));
    }
    if (!early.chance.empty()) {
        cards.push_back(
            {"Paths that end early", early.chance,
             early.mean_time.empty() ? "" : "after " + early.mean_time + " years on average"});
    }
    add_tail_figures(price_tails(priced), cards);
    return cards;
}

// Mirrored paths are not independent, but their pairs are. Sobol points are never independent.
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
        if (settings.generator == Generator::sobol) mean.std_error.reset();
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

void add_price_charts(Page& page, const PricedPosition& priced, std::span<const double> payoffs) {
    const Settings& settings = priced.settings;
    const Result& result = priced.result;
    const std::string paths = settings.generator == Generator::curand_mt19937
                                  ? counted(payoffs.size(), "other path") + ", drawn by mt19937"
                                  : share_of_run(payoffs.size(), result.paths, "path");
    const std::vector<double> losses = losses_of(priced, payoffs);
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

void add_early_exercise(Page& page, const PricedPosition& priced) {
    const std::optional<EarlyExercise>& early = priced.result.exercise;
    if (!early) return;
    const Html chart = exercise_chart(early->dates, priced.holding.position.maturity);
    page.add_panel(Page::Width::half, "Early exercise by date",
                   chart.markup.empty() ? Html{"<p>No path ends early.</p>\n"} : chart,
                   meaning_of_price(priced));
}

void add_cash_flows(Page& page, const PricedPosition& priced) {
    std::vector<DatedAmount> payments;
    for (const CashFlow& flow : priced.result.cash_flows) {
        payments.push_back({flow.time, flow.payment});
    }
    page.add_panel(
        Page::Width::half, "Expected cash flows",
        dated_bar_chart(payments, "The expected payment on each date"),
        "The mean payment to the holder of one unit, over all paths and not discounted.");
    page.add_table(Page::Width::half, "Cash flows by date",
                   cash_flow_table(priced, most_dated_rows));
}

std::vector<Field> price_fields(const Inputs& inputs, const Holding& holding, bool is_simulated) {
    std::vector<Field> fields = is_simulated ? simulation_fields(inputs) : std::vector<Field>{};
    // These tables may overrule a term's default, such as the model's.
    if (inputs.has(Field::market) || inputs.has(Field::curves) || inputs.has(Field::vols))
        return fields;
    if (holding.trade) {
        std::ranges::copy_if(term_fields, std::back_inserter(fields), [&](Field field) {
            return field == Field::day_count ? !holding.trade->calendar.empty()
                                             : has_own(field, *holding.trade);
        });
        return fields;
    }
    Diagnostics already_reported;
    const TermSet usable = usable_terms(read_terms(inputs, already_reported));
    std::ranges::copy_if(term_fields, std::back_inserter(fields),
                         [&](Field field) { return usable[index_of(field)]; });
    return fields;
}

}  // namespace

std::string price_report(const ReportContext& context, const PricedPosition& priced,
                         std::span<const double> first_payoffs) {
    const Result& result = priced.result;
    const PriceHeading heading = price_heading(priced);
    const bool is_formula = is_formula_alone(result);
    Page page{"price", context.title_or(heading.title),
              fmt::format("{}; {}; {}", heading.terms, heading.model,
                          is_formula ? "by formula, with no paths and no tails"
                                     : counted(result.paths, "path"))};
    if (!result.complete) {
        page.add_alert("Partial result: stopped after " + counted(result.paths, "path") + ".");
    }
    if (has_figures(result)) page.add_key_figures(price_cards(priced));
    add_warnings(page, context.warnings);
    if (has_statistics(result)) {
        add_price_charts(page, priced, first_payoffs);
        add_early_exercise(page, priced);
        add_cash_flows(page, priced);
        page.add_table(Page::Width::half, "Over all paths", statistics_table(priced));
    }
    if (has_figures(result)) {
        page.add_table(Page::Width::half, "Greeks", greek_table(priced));
        page.add_table(Page::Width::full, "Greeks by underlying",
                       underlying_greek_table(result, most_underlying_rows));
        page.add_table(Page::Width::full, "Gamma of each pair",
                       gamma_table(result, most_crossed_underlyings));
    }
    page.add_table(Page::Width::full, "Underlyings",
                   underlying_table(priced, most_underlying_rows));
    add_sensitivities(page, shown_sensitivities(priced));
    if (priced.used != nullptr) add_smiles(page, {priced.used, 1});
    if (priced.holding.trade) add_contract(page, *priced.holding.trade);
    add_inputs(page, context.inputs, price_fields(context.inputs, priced.holding, !is_formula));
    add_run(page, result.run, is_formula ? std::vector<NamedText>{} : digests_of(result));
    return page.finish();
}

}  // namespace optmc::io
