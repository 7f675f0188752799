// The figures of `risk`, for people.
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>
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
        const bool is_exact =
            part.entry && outcome.result.revaluations[*part.entry] == Revaluation::formula;
        TextRow& row = table.rows.emplace_back(
            TextRow{name_or_unnamed(part.name),
                    is_exact ? money(part.value) : value_text(outcome, part.value)});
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

// "ACME -4.1% (vol +12%): 8,200; BRIX +2.0%: 1,150". Those that cause the largest losses come
// first.
std::string costliest_moves(const RiskResult& result, const Scenario& scenario, bool with_losses) {
    const std::size_t most = with_losses || scenario.vol_moves.empty() ? 3 : 2;
    std::vector<std::size_t> order(scenario.losses.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater{},
                             [&](std::size_t i) { return scenario.losses[i]; });
    order.resize(std::min(order.size(), most));
    std::string text;
    for (const std::size_t i : order) {
        if (!text.empty() && scenario.losses[i] <= 0) break;
        const std::string& name = result.underlyings[i];
        text += fmt::format("{}{}{}{:+.1f}%", text.empty() ? "" : "; ", name,
                            name.empty() ? "" : " ", 100 * scenario.moves[i]);
        if (!scenario.vol_moves.empty() && scenario.vol_moves[i] != 0)
            text += fmt::format(" (vol {:+.0f}%)", 100 * scenario.vol_moves[i]);
        if (result.underlyings.size() > 1 && with_losses)
            text += ": " + money(scenario.losses[i], std::abs(scenario.loss) / 100);
    }
    return text;
}

std::string vol_assumption(const RiskOutcome& outcome) {
    const std::size_t moving = outcome.job.moving_vols.size();
    if (moving == 0) {
        return "Only spots move. Vols, rates and dividends stay as they are today, so the risk "
               "that they "
               "change is left out.";
    }
    return fmt::format(
        "Spots move, and so do the implied vols of {}. Rates, dividends and correlations "
        "stay as they are today, so the risk that they change is left out.",
        moving <= 8 ? fmt::to_string(fmt::join(outcome.job.moving_vols, ", "))
                    : counted(moving, "underlying"));
}

// Nothing if every position has a formula.
std::optional<std::string> table_note(const RiskResult& result) {
    const auto count = [&](Revaluation way) {
        return static_cast<std::uint64_t>(std::ranges::count(result.revaluations, way));
    };
    if (count(Revaluation::formula) == result.revaluations.size()) return std::nullopt;
    std::string note = fmt::format("Revalued by formula: {}. By table: {}. By simulation: {}.",
                                   with_commas(count(Revaluation::formula)),
                                   with_commas(count(Revaluation::table)),
                                   with_commas(count(Revaluation::simulation)));
    if (!result.table_error) return note;
    return note + fmt::format(
                      " In the worst scenarios a full revaluation differs by up to {}, which the "
                      "error bars leave out.",
                      money(*result.table_error, *result.table_error));
}

}  // namespace

std::string value_text(const RiskOutcome& outcome, double value) {
    const double error = outcome.result.table_error.value_or(0);
    return error >= 1 ? money(value, error) : money(value);
}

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
    tails.notes.push_back(vol_assumption(outcome));
    if (const auto note = table_note(outcome.result)) tails.notes.push_back(*note);
    return tails;
}

std::vector<std::string> risk_assumptions(const RiskOutcome& outcome) {
    const RiskJob& job = outcome.job;
    std::vector<std::string> all{
        fmt::format("The book is held unchanged for {}. The loss is its value today less its value "
                    "then, with "
                    "what it is paid on the way.",
                    counted(job.request.horizon_days, "trading day")),
        job.is_historical()
            ? "Each scenario repeats a move of the past, so the figures know of no other crisis."
            : "The moves are lognormal, with fixed vols and correlations: no jumps, and no fat "
              "tails."};
    std::ranges::copy(risk_tails(outcome).notes, std::back_inserter(all));
    if (!job.moving_vols.empty())
        all.emplace_back(
            "All the vols of an underlying move by one ratio, whatever their strike and expiry.");
    all.emplace_back(
        "Each vol stays with its strike as the spot moves, and each forward rate with its date.");
    const bool converts = std::ranges::any_of(
        job.entries, [](const BookEntry& entry) { return !entry.conversion.pair.empty(); });
    if (converts)
        all.push_back(fmt::format("Values are in {}, at exchange rates that move in each scenario.",
                                  outcome.book.report_currency));
    return all;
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

TextTable worst_scenario_table(const RiskOutcome& outcome, std::size_t most_rows,
                               bool with_losses) {
    using enum TextTable::Content;
    const std::span<const Scenario> worst = outcome.result.worst;
    TextTable table{.rows = {{"Worst scenarios", "loss", "costliest moves"}},
                    .contents = {words, figure, name}};
    for (const Scenario& scenario : worst.first(std::min(worst.size(), most_rows))) {
        table.rows.push_back({scenario_name(outcome.job, scenario), money(scenario.loss),
                              costliest_moves(outcome.result, scenario, with_losses)});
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

TextTable contributions_by_position(const RiskOutcome& outcome, std::size_t most_rows,
                                    bool with_terms) {
    const RiskResult& result = outcome.result;
    const auto& weights =
        outcome.has_contributions() ? result.tails[0].contributions : result.position_values;
    const auto part_at = [&](std::size_t entry) { return outcome.position(entry); };
    const std::vector<RiskPart> parts = main_parts(weights, most_rows, "position", part_at);
    TextTable table = contribution_table(outcome, "position", parts);
    if (!with_terms) return table;
    table.contents = {TextTable::Content::name, TextTable::Content::prose,
                      TextTable::Content::words};
    table.rows[0].insert(table.rows[0].begin() + 1, {"terms", "revalued by"});
    for (std::size_t i = 0; i < parts.size(); ++i) {
        const std::optional<std::size_t> entry = parts[i].entry;
        TextRow& row = table.rows[i + 1];
        row.insert(row.begin() + 1,
                   {entry ? terms_of_row(outcome.book, outcome.row_of(*entry)) : "",
                    entry ? std::string{name_of(result.revaluations[*entry])} : ""});
    }
    return table;
}

TextTable contributions_by_underlying(const RiskOutcome& outcome, std::size_t most_rows) {
    return contribution_table(outcome, "underlying",
                              main_parts(outcome.underlyings(), most_rows, "underlying"));
}

TextTable contributions_by_group(const RiskOutcome& outcome, std::size_t most_rows) {
    const std::vector<RiskPart> parts = main_parts(outcome.by_group(), most_rows, "group");
    TextTable table = contribution_table(outcome, outcome.groups.heading(), parts);
    for (std::size_t tail = 0;
         !outcome.result.group_tails.empty() && tail < outcome.result.tails.size(); ++tail) {
        table.rows[0].push_back("own VaR " + as_percent(outcome.result.tails[tail].confidence));
        for (std::size_t i = 0; i < parts.size(); ++i) {
            const std::vector<Tail>& own = parts[i].own_tails;
            table.rows[i + 1].push_back(
                own.empty() ? "-" : tail_figures(own[tail], rounding_of(outcome)).var.value);
        }
    }
    return table;
}

TextTable factor_table(const RiskOutcome& outcome, std::size_t most_rows) {
    constexpr std::size_t largest_matrix = 10;
    const auto* const moves = std::get_if<Factors>(&outcome.job.request.moves);
    if (moves == nullptr) return {};
    const std::span<const std::size_t> used = outcome.factors_in_use();
    const bool with_matrix = used.size() > 1 && used.size() <= largest_matrix;
    const auto percent = [](double value) { return significant(100 * value, 3) + "%"; };
    TextTable table{.rows = {{"factor", "vol", "drift"}}, .contents = {TextTable::Content::name}};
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
        table.rows.push_back({counted(used.size() - most_rows, "other factor")});
    }
    return table;
}

}  // namespace optmc::io
