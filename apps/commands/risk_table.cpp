// The table that `optmc risk` shows.
#include "apps/commands/risk_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include "apps/figures.hpp"
#include "apps/layout.hpp"
#include "io/output/results.hpp"
#include "io/text/numbers.hpp"
#include "io/text/text.hpp"

namespace optmc::apps {
namespace {

std::string risk_heading(const io::RiskOutcome& outcome) {
    std::string text =
        paragraph(fmt::format("{}: {}, worth {} today", outcome.book.name, outcome.describe_book(),
                              money(outcome.result.value))) +
        paragraph(outcome.describe_moves());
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

std::string book_tail_lines(const RiskResult& result) {
    std::vector<Row> rows{
        {"Confidence", "Loss quantile (VaR)", "95% interval", "Expected shortfall"}};
    for (const Tail& tail : result.tails) {
        const auto error = error_of(tail.var_interval);
        const auto es_error = tail.es_std_error;
        const auto interval = tail.var_interval;
        rows.push_back(
            {io::as_percent(tail.confidence), money(tail.var, error),
             interval ? money(interval->low, error) + " to " + money(interval->high, error) : "-",
             money(tail.es, es_error) + (es_error ? " +/- " + money(*es_error, es_error) : "")});
    }
    return result.tails.empty() ? "" : columns(rows, "<>>>");
}

std::string book_loss_lines(const RiskResult& result) {
    const auto& [min, max, mean, stdev] = result.loss;
    const double spread = stdev.value_or(0);
    const double error = spread / std::sqrt(static_cast<double>(result.paths));
    // An extreme is one scenario's loss, and far rougher than the mean.
    return columns({{"", "min", "mean", "max", "stdev"},
                    {"Loss", money(min, spread / 100), money(mean, error), money(max, spread / 100),
                     stdev ? money(spread, error) : "-"}},
                   "<>>>>") +
           "The loss is today's value less that at the horizon. A negative loss is a gain.\n";
}

// Cut short between characters, or one long name would widen every row.
std::string short_label(std::string_view text, std::size_t longest) {
    std::size_t size = std::min(text.size(), longest);
    while (size > 0 && size < text.size() && (text[size] & 0xc0) == 0x80) {
        --size;
    }
    return io::printable(text.substr(0, size)) + (size < text.size() ? "..." : "");
}

std::string part_lines(std::string_view noun, const std::vector<io::RiskPart>& parts,
                       const RiskResult& result) {
    std::vector<Row> rows = io::contribution_rows(noun, parts, result.tails);
    for (Row& row : rows) {
        row[0] = short_label(row[0], 32);
    }
    return columns(rows, "<" + std::string(rows[0].size() - 1, '>'));
}

std::string worst_lines(const io::RiskOutcome& outcome) {
    constexpr std::size_t most_shown = 5;
    const std::vector<Scenario>& worst = outcome.result.worst;
    std::vector<Row> rows{{"Worst scenarios", "loss", "largest moves"}};
    for (std::size_t i = 0; i < std::min(worst.size(), most_shown); ++i) {
        rows.push_back({outcome.describe(worst[i]), money(worst[i].loss),
                        short_label(outcome.largest_moves(worst[i], 3), 80)});
    }
    return worst.empty() ? "" : columns(rows, "<><");
}

std::string risk_run_lines(const io::RiskOutcome& outcome) {
    const RiskResult& result = outcome.result;
    const Settings& settings = outcome.settings;
    const std::string draws =
        outcome.job.is_historical()
            ? "historical"
            : fmt::format("{}, seed {}", name_of(settings.generator), settings.seed);
    return paragraph(fmt::format("{} in {} on {}", counted(result.paths, "scenario"),
                                 duration(result.run.seconds), hardware_of(result.run))) +
           paragraph(fmt::format("{}, {} precision, digest {}", draws, name_of(settings.precision),
                                 io::format_digest(result.digest)));
}

}  // namespace

std::string risk_table(const io::RiskOutcome& outcome) {
    constexpr std::size_t most_rows = 12;
    const RiskResult& result = outcome.result;
    std::vector<std::string> sections{risk_heading(outcome)};
    if (result.paths > 0) {
        sections.push_back(book_tail_lines(result));
        if (outcome.job.is_historical() && outcome.job.request.horizon_days > 1) {
            sections.back() += "The scenarios overlap, so there are no error bars.\n";
        }
        sections.push_back(book_loss_lines(result));
        if (outcome.has_contributions() && result.underlyings.size() > 1) {
            sections.push_back(
                part_lines("By underlying", outcome.main_underlyings(most_rows), result));
        }
        if (outcome.has_contributions()) {
            sections.push_back(
                part_lines("By position", outcome.main_positions(most_rows), result));
        }
        sections.push_back(worst_lines(outcome));
        sections.push_back(risk_run_lines(outcome));
    }
    std::erase(sections, "");
    return fmt::to_string(fmt::join(sections, "\n"));
}

}  // namespace optmc::apps
