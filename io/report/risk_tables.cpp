// The figures of `risk`, for people.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "io/report/tables.hpp"
#include "io/text/figures.hpp"
#include "io/text/numbers.hpp"

namespace optmc::io {
namespace {

// A replay draws nothing, so its figures are exact and are shown in full.
Rounding rounding_of(const RiskOutcome& outcome) {
    if (!outcome.job.is_historical()) return money;
    return [](double value, std::optional<double> /*error*/) { return money(value); };
}

// The parts with the largest weights, and then the sum of the others: at most `most` in all.
template <class PartAt>
std::vector<RiskPart> main_parts(std::span<const double> weights, std::size_t most,
                                 std::string_view noun, const PartAt& part_at) {
    std::vector<RiskPart> parts;
    std::vector<bool> listed(weights.size());
    for (const std::size_t i : largest_in_size(weights, weights.size() > most ? most - 1 : most)) {
        parts.push_back(part_at(i));
        listed[i] = true;
    }
    if (parts.size() == weights.size()) return parts;
    RiskPart rest{.name = counted(weights.size() - parts.size(), fmt::format("other {}", noun))};
    for (std::size_t i = 0; i < weights.size(); ++i) {
        if (!listed[i]) rest.add(part_at(i));
    }
    parts.push_back(std::move(rest));
    return parts;
}

double weight_of(const RiskPart& part) {
    return part.es.empty() ? part.value : part.es[0];
}

std::vector<RiskPart> main_parts(const std::vector<RiskPart>& all, std::size_t most,
                                 std::string_view noun) {
    std::vector<double> weights(all.size());
    std::ranges::transform(all, weights.begin(), weight_of);
    return main_parts(weights, most, noun, [&](std::size_t i) { return all[i]; });
}

TextTable contribution_table(const RiskOutcome& outcome, std::string_view noun,
                             std::span<const RiskPart> parts) {
    const bool contributes = outcome.has_contributions();
    const auto tails =
        std::span{outcome.result.tails}.first(contributes ? outcome.result.tails.size() : 0);
    const bool has_shares = contributes && tails[0].es > 0;
    TextTable table{.rows = {TextRow{fmt::format("By {}", noun), "value"}},
                    .contents = {TextTable::Content::name},
                    .bars_are_losses = contributes};
    for (const RiskTail& tail : tails) table.rows[0].push_back("ES " + as_percent(tail.confidence));
    if (has_shares) {
        table.rows[0].push_back(tails.size() == 1 ? "share"
                                                  : "share at " + as_percent(tails[0].confidence));
    }
    for (const RiskPart& part : parts) {
        TextRow& row =
            table.rows.emplace_back(TextRow{name_or_unnamed(part.name), money(part.value)});
        for (std::size_t tail = 0; tail < tails.size(); ++tail) {
            row.push_back(rounding_of(outcome)(part.es[tail], tails[tail].es_std_error));
        }
        if (has_shares) row.push_back(fmt::format("{:.1f}%", 100 * part.es[0] / tails[0].es));
        table.bars.push_back(weight_of(part));
    }
    return table;
}

// A simulated scenario is known by its number, and a historical one by its dates.
std::string scenario_name(const RiskJob& job, const Scenario& scenario) {
    const auto window = window_of(job, scenario.number);
    if (!window) return with_commas(scenario.number);
    return (job.request.horizon_days == 1 ? "" : format_date(window->start) + " to ") +
           format_date(window->end);
}

// "ACME -4.1%, BRIX +2.0%".
std::string largest_moves(const RiskResult& result, const Scenario& scenario) {
    std::vector<std::size_t> largest = largest_in_size(scenario.moves, 3);
    std::ranges::sort(largest);
    std::string text;
    for (const std::size_t i : largest) {
        const std::string& name = result.underlyings[i];
        text += fmt::format("{}{}{}{:+.1f}%", text.empty() ? "" : ", ", name,
                            name.empty() ? "" : " ", 100 * scenario.moves[i]);
    }
    return text;
}

}  // namespace

std::string describe_book(const RiskOutcome& outcome) {
    return fmt::format("{} on {}", counted(outcome.job.entries.size(), "position"),
                       counted(outcome.result.underlyings.size(), "underlying"));
}

std::string describe_moves(const RiskOutcome& outcome) {
    const RiskJob& job = outcome.job;
    const std::string loss = "Loss over " + counted(job.request.horizon_days, "trading day");
    if (job.source == Field::factor_vol) {
        return fmt::format("{}, simulated at a vol of {}", loss,
                           as_percent(std::get<Factors>(job.request.moves).factors[0].vol));
    }
    if (job.source == Field::factors) {
        return fmt::format("{}, simulated from {}", loss, job.source_name);
    }
    return fmt::format(
        "{}, {} {} ({} to {})", loss,
        job.is_historical() ? "replayed from" : "simulated with the vols and correlations of",
        job.source_name, format_date(job.dates.front()), format_date(job.dates.back()));
}

Tails risk_tails(const RiskOutcome& outcome) {
    Tails tails{.no_interval = "-"};
    for (const Tail& tail : outcome.result.tails) {
        tails.figures.push_back(tail_figures(tail, rounding_of(outcome)));
    }
    if (outcome.job.is_historical()) {
        tails.notes.emplace_back(
            outcome.job.request.horizon_days > 1
                ? "The scenarios overlap, so there are no error bars."
                : "VaR and ES are exact for these days. The error bars say how far other days "
                  "like them could differ.");
    }
    tails.notes.emplace_back(
        "Only spots move. Vols, rates and dividends stay as they are today, so the risk that they "
        "change is left out.");
    return tails;
}

TextTable statistics_table(const RiskOutcome& outcome) {
    const auto& [min, max, mean, stdev] = outcome.result.loss;
    const double spread = stdev.value_or(0);
    const double error = spread / std::sqrt(static_cast<double>(outcome.result.paths));
    const Rounding round = rounding_of(outcome);
    // An extreme is one scenario's loss, so it is far less precise than the mean.
    return {.rows = {{"", "min", "mean", "max", "stdev"},
                     {"Loss", round(min, spread / 100), round(mean, error),
                      round(max, spread / 100), stdev ? round(spread, error) : "-"}},
            .notes = {
                "The loss is today's value less that at the horizon. A negative loss is a gain."}};
}

TextTable worst_scenario_table(const RiskOutcome& outcome, std::size_t most_rows) {
    using enum TextTable::Content;
    const std::span<const Scenario> worst = outcome.result.worst;
    TextTable table{.rows = {{"Worst scenarios", "loss", "largest moves"}},
                    .contents = {words, figure, name}};
    for (const Scenario& scenario : worst.first(std::min(worst.size(), most_rows))) {
        table.rows.push_back({scenario_name(outcome.job, scenario), money(scenario.loss),
                              largest_moves(outcome.result, scenario)});
    }
    const auto expires_early = [&](const BookEntry& entry) {
        const auto* option = std::get_if<Position>(&entry.terms);
        return option != nullptr && option->maturity > 0 &&
               option->maturity * trading_days_a_year < outcome.job.request.horizon_days;
    };
    if (std::ranges::any_of(outcome.job.entries, expires_early)) {
        table.notes.emplace_back(
            "These moves are to the horizon. An option that expires before it settles on the move "
            "to its expiry, which differs.");
    }
    return table;
}

TextTable contributions_by_position(const RiskOutcome& outcome, std::size_t most_rows) {
    const RiskResult& result = outcome.result;
    const auto& weights =
        outcome.has_contributions() ? result.tails[0].contributions : result.position_values;
    const auto part_at = [&](std::size_t entry) { return outcome.position(entry); };
    return contribution_table(outcome, "position",
                              main_parts(weights, most_rows, "position", part_at));
}

TextTable contributions_by_underlying(const RiskOutcome& outcome, std::size_t most_rows) {
    return contribution_table(outcome, "underlying",
                              main_parts(outcome.underlyings(), most_rows, "underlying"));
}

TextTable contributions_by_group(const RiskOutcome& outcome, std::size_t most_rows) {
    return contribution_table(outcome, outcome.groups.heading(),
                              main_parts(outcome.by_group(), most_rows, "group"));
}

TextTable factor_table(const RiskOutcome& outcome, std::size_t most_rows) {
    constexpr std::size_t largest_matrix = 8;
    const auto* const moves = std::get_if<Factors>(&outcome.job.request.moves);
    if (moves == nullptr) return {};
    const std::span<const std::size_t> used = outcome.factors_in_use();
    const bool with_matrix = used.size() > 1 && used.size() <= largest_matrix;
    const auto percent = [](double value) { return significant(100 * value, 3) + "%"; };
    TextTable table{.rows = {{"underlying", "vol", "drift"}},
                    .contents = {TextTable::Content::name}};
    for (const std::size_t i : used.first(std::min(used.size(), most_rows))) {
        const auto& [name, vol, drift] = moves->factors[i];
        table.rows.push_back({name_or_unnamed(name), percent(vol), percent(drift)});
        if (!with_matrix) continue;
        table.rows[0].push_back(name);
        for (const std::size_t j : used) {
            const double correlation = moves->correlations[i * moves->factors.size() + j];
            table.rows.back().push_back(fmt::format("{:.2f}", correlation));
        }
    }
    if (used.size() > most_rows) {
        table.rows.push_back({counted(used.size() - most_rows, "other underlying")});
    }
    return table;
}

}  // namespace optmc::io
