// The results of price, batch, risk and stress as the terminal shows them.
#include "apps/screens.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <vector>

#include "apps/histogram.hpp"
#include "apps/layout.hpp"
#include "io/report/exercise.hpp"
#include "io/report/sensitivities.hpp"
#include "io/text/figures.hpp"
#include "io/text/in_order.hpp"
#include "io/text/numbers.hpp"

namespace optmc::apps {
namespace {

using io::counted;

std::string with_blank_lines(std::vector<std::string> sections) {
    std::erase(sections, "");
    return fmt::to_string(fmt::join(sections, "\n"));
}

// Empty if it has been given, or if no right has a bound.
std::string hint_of_other_bound(const Settings& settings, std::span<const Valuation> valuations) {
    const auto has_bounds = [](const Valuation& valuation) {
        const std::optional<EarlyExercise>& early = valuation.exercise;
        return early && early->rights != Rights::both && early->training_paths > 0;
    };
    return settings.upper_bound || std::ranges::none_of(valuations, has_bounds)
               ? ""
               : paragraph("--upper-bound adds the bound on the other side.");
}

std::string price_lines(const io::PricedPosition& priced) {
    const Valuation& valuation = priced.result;
    const io::PriceFigures figures = io::price_figures(priced.result);
    std::vector<io::TextRow> rows{{"Price per unit", figures.price.with_error()}};
    if (io::is_formula_alone(valuation)) return columns(rows, "<<");
    if (figures.no_path_paid) rows[0][1] = "0, as no path paid; its error is unknown";
    if (!figures.price.interval.empty()) rows.push_back({"95% interval", figures.price.interval});
    rows.push_back({"Closed form", figures.closed_form.empty() ? "none" : figures.closed_form});
    if (!figures.z_score.empty()) rows.back()[1] += " (" + figures.z_score + ")";
    if (!valuation.exercise) return columns(rows, "<<");

    const io::ExerciseFigures early = io::exercise_figures(valuation);
    if (early.has_both_bounds()) {
        rows.push_back({"Bounds", early.lower.with_error() + " to " + early.upper.with_error()});
    }
    rows.push_back({"Ends early", "on " + early.chance + " of the paths"});
    if (!early.mean_time.empty())
        rows.back()[1] += ", after " + early.mean_time + " years on average";
    return columns(rows, "<<") + paragraph(io::meaning_of_price(priced)) +
           hint_of_other_bound(priced.settings, {&valuation, 1});
}

std::string sensitivity_summary(const io::ShownSensitivities& shown, std::string_view file) {
    constexpr std::size_t most_rows = 6;  // of each input
    if (shown.rows.empty()) return {};
    return table_text(io::sensitivity_table(shown, most_rows)) +
           paragraph(file.empty() ? "--sensitivities FILE writes every sensitivity."
                                  : fmt::format("Every sensitivity is in {}.", file));
}

std::string histogram_lines(const io::PricedPosition& priced, std::span<const double> payoffs) {
    const std::string bars = histogram(io::losses_of(priced, payoffs));
    if (bars.empty()) return {};
    const bool stands_in = priced.settings.generator == Generator::curand_mt19937;
    return fmt::format("Loss on the first {}{}\n{}", counted(payoffs.size(), "path"),
                       stands_in ? " of mt19937" : "", bars);
}

std::string price_run_lines(const Settings& settings, const Result& result) {
    const RunInfo& run = result.run;
    const std::string resumed =
        run.resumed_paths == 0
            ? ""
            : fmt::format(" ({} from the checkpoint)", io::with_commas(run.resumed_paths));
    return paragraph(fmt::format("{}{} in {}, {} a second, on {}", counted(result.paths, "path"),
                                 resumed, io::duration(run.seconds),
                                 io::abbreviated(run.paths_per_second), io::hardware_of(run))) +
           paragraph(fmt::format(
               "{}{}{}, {} precision, seed {}, digest {}", name_of(settings.generator),
               settings.antithetic ? ", antithetic pairs" : "",
               settings.control_variate ? ", control variate" : "", name_of(settings.precision),
               settings.seed, io::format_digest(result.digest)));
}

// Each page is aligned by itself, so that a long book is never all in memory as text.
void write_pages(const io::PricedBook& priced,
                 io::TextTable (*table_of)(const io::PricedBook&, std::span<const std::size_t>),
                 const io::Sink& sink) {
    const auto page_text = [&](std::size_t first, std::size_t end) {
        std::vector<std::size_t> entries(end - first);
        std::iota(entries.begin(), entries.end(), first);
        const std::string text = table_text(table_of(priced, entries));
        return text.empty() ? text : text + '\n';
    };
    io::render_pages<std::string>(priced.book.entries.size(), priced.result.run.threads, page_text,
                                  sink);
}

void write_totals(const io::PricedBook& priced, std::string_view heading,
                  std::vector<io::Total> totals, bool with_notes, const io::Sink& sink) {
    totals.emplace_back(priced.total()).name = "whole book";
    io::TextTable table = io::total_table(priced, heading, totals);
    if (!with_notes) table.notes.clear();
    sink(with_blank_lines(
             {table_text(table), table_text(io::cash_greek_table(priced, heading, totals))}) +
         '\n');
}

std::string batch_run_lines(const io::PricedBook& priced) {
    const RunInfo& run = priced.result.run;
    std::uint64_t most_paths = 0;
    std::size_t cut_short = 0;
    std::size_t by_formula = 0;
    std::size_t with_closed_form = 0;
    for (const Valuation& valuation : priced.result.positions) {
        most_paths = std::max(most_paths, io::simulated_paths(valuation));
        cut_short += valuation.complete ? 0 : 1;
        by_formula += valuation.method == PricingMethod::formula ? 1 : 0;
        with_closed_form += io::simulated_paths(valuation) > 0 && valuation.closed_form ? 1 : 0;
    }
    std::string text;
    if (by_formula > 0) {
        text = paragraph(counted(by_formula, "position") +
                         " priced by formula, with no paths and no tails.");
    }
    if (most_paths > 0) {
        const bool varies = cut_short > 0 || priced.settings.target_error;
        text += paragraph(fmt::format("{}{} {} option, in {} on {}.", varies ? "Up to " : "",
                                      counted(most_paths, "path"),
                                      by_formula > 0 ? "a simulated" : "an",
                                      io::duration(run.seconds), io::hardware_of(run)));
    }
    if (const std::size_t all = priced.result.positions.size();
        2 * with_closed_form > all && priced.settings.method == PricingMethod::monte_carlo) {
        text +=
            paragraph(fmt::format("{} of {} can be priced without simulation, though with no "
                                  "tails: give --method formula.",
                                  io::with_commas(with_closed_form), counted(all, "option")));
    }
    if (!priced.is_complete()) {
        text += paragraph(fmt::format("The result is partial: {} skipped, {} cut short.",
                                      counted(priced.book.bad_rows(), "bad row"),
                                      counted(cut_short, "position")));
    }
    return text;
}

std::string in_currency(const std::string& amount, const io::Book& book) {
    return book.report_currency.empty() ? amount : amount + ' ' + book.report_currency;
}

std::string risk_heading(const io::RiskOutcome& outcome) {
    std::string text =
        paragraph(
            fmt::format("{}: {}, worth {} today", outcome.book.name, io::describe_book(outcome),
                        in_currency(io::value_text(outcome, outcome.result.value), outcome.book))) +
        paragraph(io::describe_moves(outcome));
    if (!outcome.result.complete) {
        text += fmt::format("PARTIAL RESULT: stopped, with {}\n",
                            counted(outcome.result.paths, "scenario"));
    }
    if (!outcome.book.errors.empty()) {
        text += fmt::format("PARTIAL RESULT: {} skipped\n",
                            counted(outcome.book.bad_rows(), "bad row"));
    }
    return text;
}

std::string risk_run_lines(const io::RiskOutcome& outcome) {
    const RiskResult& result = outcome.result;
    const Settings& settings = outcome.settings;
    const std::string draws =
        outcome.job.is_historical()
            ? "historical"
            : fmt::format("{}, seed {}", name_of(settings.generator), settings.seed);
    return paragraph(fmt::format("{} in {} on {}", counted(result.paths, "scenario"),
                                 io::duration(result.run.seconds), io::hardware_of(result.run))) +
           paragraph(fmt::format("{}, {} precision, digest {}", draws, name_of(settings.precision),
                                 io::format_digest(result.digest)));
}

}  // namespace

std::string price_screen(const io::PricedPosition& priced, std::span<const double> first_payoffs,
                         std::string_view sensitivity_file) {
    constexpr std::size_t most_rows = 12;
    const Result& result = priced.result;
    const auto [title, terms, model] = io::price_heading(priced);
    std::string heading = paragraph(title + ", " + terms) + paragraph(model);
    if (!result.complete) {
        heading += fmt::format("PARTIAL RESULT: stopped after {}\n", counted(result.paths, "path"));
    }
    const std::string sensitivities =
        sensitivity_summary(io::shown_sensitivities(priced), sensitivity_file);
    if (io::is_formula_alone(result)) {
        return with_blank_lines({heading, table_text(io::underlying_table(priced, most_rows)),
                                 price_lines(priced), table_text(io::greek_table(priced)),
                                 sensitivities,
                                 "Priced by formula, with no paths and no tails.\n"});
    }
    if (result.paths == 0) return heading;
    return with_blank_lines({
        heading,
        table_text(io::underlying_table(priced, most_rows)),
        price_lines(priced),
        table_text(io::greek_table(priced)),
        table_text(io::underlying_greek_table(result, most_rows)),
        sensitivities,
        table_text(io::cash_flow_table(priced, most_rows)),
        table_text(io::statistics_table(priced)),
        result.tails.empty() ? "" : table_text(io::tail_table(io::price_tails(priced))),
        histogram_lines(priced, first_payoffs),
        price_run_lines(priced.settings, result),
    });
}

void write_batch_screen(const io::PricedBook& priced, std::string_view sensitivity_file,
                        const io::Sink& sink) {
    write_pages(priced, io::position_table, sink);
    if (io::any_early_exercise(priced.result.positions)) {
        sink("Early exercise, per unit:\n");
        write_pages(priced, io::exercise_table, sink);
        for (const std::string& meaning : io::meanings_of_prices(priced)) sink(paragraph(meaning));
        sink(hint_of_other_bound(priced.settings, priced.result.positions) + '\n');
    }
    if (priced.settings.greeks) {
        sink("Greeks of each whole position:\n");
        write_pages(priced, io::greek_table, sink);
    }
    const std::vector<std::string>& names = priced.book.underlyings;
    const bool has_names = names.size() != 1 || !names[0].empty();
    write_totals(priced, "total", has_names ? priced.by_underlying() : std::vector<io::Total>{},
                 true, sink);
    if (priced.groups.count() > 0) {
        write_totals(priced, priced.groups.heading(), priced.by_group(), false, sink);
    }
    sink(with_blank_lines({sensitivity_summary(io::shown_sensitivities(priced), sensitivity_file),
                           batch_run_lines(priced)}));
}

std::string risk_screen(const io::RiskOutcome& outcome) {
    constexpr std::size_t most_parts = 12;
    constexpr std::size_t most_groups = 100;
    constexpr std::size_t most_scenarios = 5;
    constexpr std::size_t longest_name = 32;
    if (outcome.result.paths == 0) return risk_heading(outcome);
    const bool by_position = outcome.has_contributions();
    const bool by_underlying = by_position && outcome.result.underlyings.size() > 1;
    return with_blank_lines({
        risk_heading(outcome),
        table_text(io::tail_table(io::risk_tails(outcome))),
        table_text(io::statistics_table(outcome)),
        by_underlying
            ? table_text(io::contributions_by_underlying(outcome, most_parts), longest_name)
            : "",
        table_text(io::contributions_by_group(outcome, most_groups), longest_name),
        by_position ? table_text(io::contributions_by_position(outcome, most_parts), longest_name)
                    : "",
        table_text(io::worst_scenario_table(outcome, most_scenarios, false), screen_width),
        risk_run_lines(outcome),
    });
}

std::string stress_screen(const io::StressOutcome& outcome) {
    constexpr std::size_t most_columns = 7;
    constexpr std::size_t most_positions = 12;
    constexpr std::size_t longest_name = 40;
    const StressResult& result = outcome.result;
    std::string heading = paragraph(fmt::format(
        "{}: {}, worth {} today", outcome.book.name, counted(outcome.entries.size(), "position"),
        in_currency(io::stress_figure(result.value), outcome.book)));
    if (!outcome.book.errors.empty())
        heading += fmt::format("PARTIAL RESULT: {} skipped\n",
                               counted(outcome.book.bad_rows(), "bad row"));
    std::string losses;
    for (const auto& [title, table] : io::loss_tables(outcome, most_columns))
        losses += title + " (a gain is negative)\n" + table_text(table, screen_width) + '\n';
    const std::size_t worst = outcome.worst();
    return with_blank_lines({
        heading,
        losses + paragraph(fmt::format("The worst is {}: a loss of {}",
                                       outcome.request.scenarios[worst].name,
                                       io::stress_figure(result.scenarios[worst].loss))),
        table_text(io::stress_by_group(outcome), longest_name),
        table_text(io::stress_by_position(outcome, most_positions, false), longest_name),
        paragraph(fmt::format("{} in {} on {}: {}", counted(result.scenarios.size(), "scenario"),
                              io::duration(result.run.seconds), io::hardware_of(result.run),
                              io::describe_revaluations(result))),
    });
}

}  // namespace optmc::apps
