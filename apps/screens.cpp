// The results of price, batch and risk as the terminal shows them.
#include "apps/screens.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <vector>

#include "apps/histogram.hpp"
#include "apps/layout.hpp"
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

std::string price_lines(const io::PriceFigures& figures) {
    std::vector<io::TextRow> rows{{"Price per unit", figures.price.with_error()}};
    if (figures.no_path_paid) rows[0][1] = "0, as no path paid; its error is unknown";
    if (!figures.price.interval.empty()) rows.push_back({"95% interval", figures.price.interval});
    rows.push_back({"Closed form", figures.closed_form.empty() ? "none" : figures.closed_form});
    if (!figures.z_score.empty()) rows.back()[1] += " (" + figures.z_score + ")";
    return columns(rows, "<<");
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
        return table_text(table_of(priced, entries)) + '\n';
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
    for (const Valuation& valuation : priced.result.positions) {
        most_paths = std::max(most_paths, valuation.paths);
        cut_short += valuation.complete ? 0 : 1;
    }
    std::string text;
    if (most_paths > 0) {
        const bool varies = cut_short > 0 || priced.settings.target_error;
        text = paragraph(fmt::format("{}{} an option, in {} on {}.", varies ? "Up to " : "",
                                     counted(most_paths, "path"), io::duration(run.seconds),
                                     io::hardware_of(run)));
    }
    if (!priced.is_complete()) {
        text += paragraph(fmt::format("The result is partial: {} skipped, {} cut short.",
                                      counted(priced.book.bad_rows(), "bad row"),
                                      counted(cut_short, "position")));
    }
    return text;
}

std::string risk_heading(const io::RiskOutcome& outcome) {
    std::string text =
        paragraph(fmt::format("{}: {}, worth {} today", outcome.book.name,
                              io::describe_book(outcome), io::money(outcome.result.value))) +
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

std::string price_screen(const io::PricedPosition& priced, std::span<const double> first_payoffs) {
    constexpr std::size_t most_rows = 12;
    const Result& result = priced.result;
    const auto [title, terms, model] = io::price_heading(priced);
    std::string heading = paragraph(title + ", " + terms) + paragraph(model);
    if (!result.complete) {
        heading += fmt::format("PARTIAL RESULT: stopped after {}\n", counted(result.paths, "path"));
    }
    if (result.paths == 0) return heading;
    return with_blank_lines({
        heading,
        table_text(io::underlying_table(priced, most_rows)),
        price_lines(io::price_figures(result)),
        table_text(io::greek_table(priced)),
        table_text(io::underlying_greek_table(result, most_rows)),
        table_text(io::cash_flow_table(priced, most_rows)),
        table_text(io::statistics_table(priced)),
        result.tails.empty() ? "" : table_text(io::tail_table(io::price_tails(priced))),
        histogram_lines(priced, first_payoffs),
        price_run_lines(priced.settings, result),
    });
}

void write_batch_screen(const io::PricedBook& priced, const io::Sink& sink) {
    write_pages(priced, io::position_table, sink);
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
    sink(batch_run_lines(priced));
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
        table_text(io::worst_scenario_table(outcome, most_scenarios), screen_width),
        risk_run_lines(outcome),
    });
}

}  // namespace optmc::apps
