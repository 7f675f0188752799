// The figures of one trade, for people.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <iterator>
#include <vector>

#include "io/output/trades.hpp"
#include "io/report/tables.hpp"
#include "io/text/figures.hpp"
#include "io/text/numbers.hpp"

namespace optmc::io {
namespace {

constexpr std::size_t most_listed = 4;  // within a sentence

std::string term_text(const std::string& name, const std::vector<double>& values) {
    if (values.size() > most_listed) return name + " of " + counted(values.size(), "value");
    std::string text = name;
    for (const double& value : values) {
        text += (&value == values.data() ? ' ' : ';') + significant(value, 9);
    }
    return text;
}

std::string asset_cell(Field term, const Position& asset) {
    const PositionField& row = position_fields.at(index_of(term));
    const bool is_absolute = term == Field::vol && asset.model == Model::bachelier;
    const double value = row.member.get(asset).value_or(0);
    if (std::isnan(value)) return "-";
    return row.domain.kind == Kind::annual && !is_absolute ? significant(100 * value, 6) + '%'
                                                           : row.text_in(asset);
}

void note_unlisted(TextTable& table, std::size_t underlyings) {
    if (const std::size_t unlisted = underlyings + 1 - table.rows.size(); unlisted > 0) {
        table.notes.push_back(
            fmt::format("The JSON has {}.", counted(unlisted, "more underlying")));
    }
}

// "began 2026-07-15, 5 dates done, average so far 98.2, ".
std::string past_text(const DatedTrade& trade) {
    std::string text;
    if (trade.start && *trade.start != 0) {
        const double start = *trade.start;
        const bool is_past = start < 0;
        const std::string years = significant(std::abs(start), 6) + " years";
        const auto date = trade.calendar.find(start);
        text += is_past ? "began " : "begins ";
        if (date != trade.calendar.end()) {
            text += format_date(date->second) + ", ";
        } else {
            text += is_past ? years + " ago, " : "in " + years + ", ";
        }
    }
    if (trade.knocked) text += *trade.knocked ? "knocked, " : "not knocked, ";
    if (!trade.extreme.empty()) text += term_text("extreme", trade.extreme) + ", ";
    if (trade.fixings_done) text += counted(*trade.fixings_done, "date") + " done, ";
    if (trade.average_so_far) text += fmt::format("average so far {}, ", *trade.average_so_far);
    return text;
}

std::string greek_cell(const Greek& greek) {
    return with_error(greek.value, greek.std_error);
}

}  // namespace

std::string trade_terms_text(const DatedTrade& trade) {
    const Position& position = trade.position;
    std::string text;
    if (has_own(Field::strike, trade)) text += fmt::format("strike {}, ", position.strike);
    if (has_own(Field::barrier, trade)) text += fmt::format("barrier {}, ", position.barrier);
    if (trade.rebate != 0) text += fmt::format("rebate {}, ", trade.rebate);
    for (const auto& [name, values] : trade.terms) text += term_text(name, values) + ", ";
    if (trade.underlyings.empty() && !trade.initial.empty()) {
        text += term_text("initial", trade.initial) + ", ";
    }
    text += past_text(trade);
    if (monitoring_in_force(trade) == Monitoring::continuous) text += "watched continuously, ";
    if (!trade.dates.empty()) return text + counted(trade.dates.size(), "date") + ", ";
    if (!position.steps) return text;
    const auto contract = paying_contract(trade);
    const bool steps_are_dates =
        contract ? contract->uses_dates() || position.monitoring == Monitoring::discrete
                 : has_dates(position.payoff, position.monitoring);
    const bool is_european = position.exercise == Exercise::european;
    return text + counted(*position.steps, steps_are_dates || !is_european ? "date" : "step") +
           ", ";
}

std::string underlyings_text(const Trade& trade) {
    const std::span<const std::string> names = trade.underlyings;
    if (names.size() == 1) return names[0];
    const std::size_t listed = std::min(names.size(), most_listed) - 1;
    return fmt::format(
        "{} and {}", fmt::join(names.first(listed), ", "),
        names.size() > most_listed ? counted(names.size() - listed, "other") : names.back());
}

TextTable underlying_table(const PricedPosition& priced, std::size_t most_rows) {
    const Holding& holding = priced.holding;
    if (priced.used == nullptr || holding.trade->underlyings.empty()) return {};
    const Trade& trade = *holding.trade;
    const std::vector<Position> assets = assets_in_market(trade, *holding.market, *priced.used);
    TextTable table{.rows = std::vector<TextRow>(1 + std::min(assets.size(), most_rows)),
                    .contents = {TextTable::Content::name}};
    const auto add_column = [&](std::string_view heading, const auto& cell) {
        table.rows[0].emplace_back(heading);
        for (std::size_t i = 0; i + 1 < table.rows.size(); ++i)
            table.rows[i + 1].push_back(cell(i));
    };
    add_column("underlying", [&](std::size_t i) { return trade.underlyings[i]; });
    for (const Field term : term_fields) {
        if (!is_asset_term(term, trade.position.model)) continue;
        add_column(info(term).name, [&](std::size_t i) { return asset_cell(term, assets[i]); });
    }
    add_column("forward",
               [&](std::size_t i) { return significant(priced.used->assets[i].forward, 6); });
    if (!trade.initial.empty()) {
        add_column("initial", [&](std::size_t i) { return fmt::to_string(trade.initial.at(i)); });
    }
    if (const std::vector<double> weights = weights_in_force(trade); !weights.empty()) {
        add_column("weight", [&](std::size_t i) { return significant(weights.at(i), 6); });
    }
    note_unlisted(table, assets.size());
    return table;
}

TextTable underlying_greek_table(const Valuation& valuation, std::size_t most_rows) {
    const std::span<const UnderlyingGreeks> all = greeks_by_underlying(valuation);
    TextTable table{.rows = {{"Per unit", "delta", "gamma", "vega"}},
                    .contents = {TextTable::Content::name}};
    for (std::size_t i = 0; i < std::min(all.size(), most_rows); ++i) {
        table.rows.push_back({all[i].underlying, greek_cell(all[i].delta),
                              greek_cell(all[i].gamma.at(i)), greek_cell(all[i].vega)});
    }
    note_unlisted(table, all.size());
    return table;
}

TextTable gamma_table(const Valuation& valuation, std::size_t most_rows) {
    const std::span<const UnderlyingGreeks> all = greeks_by_underlying(valuation);
    if (all.size() > most_rows) return {};
    TextTable table{.rows = {{"Per unit"}}, .contents = {TextTable::Content::name}};
    for (const UnderlyingGreeks& own : all) {
        table.rows[0].push_back(own.underlying);
        TextRow& row = table.rows.emplace_back(TextRow{own.underlying});
        std::ranges::transform(own.gamma, std::back_inserter(row), greek_cell);
    }
    return table;
}

TextTable cash_flow_table(const PricedPosition& priced, std::size_t most_rows) {
    std::vector<CashFlow> flows = priced.result.cash_flows;
    std::erase_if(flows,
                  [](const CashFlow& flow) { return flow.payment == 0 && flow.stopped == 0; });
    if (flows.empty()) return {};
    const std::vector<std::string> dates = dates_of(flows, priced.holding.trade.get());
    const auto when = [&](std::size_t i) {
        return dates.empty() ? significant(flows[i].time, 4) : dates[i];
    };
    const bool any_stop = std::ranges::max(flows, {}, &CashFlow::stopped).stopped > 0;
    TextTable table{.rows = {{dates.empty() ? "Years" : "Date", "Expected payment"}},
                    .notes = {"Payments are per unit, and not discounted."}};
    if (any_stop) table.rows[0].emplace_back("Paths that stop");

    // The flows have no errors of their own, so that of a plain mean payoff sets their digits.
    const double root_paths = std::sqrt(static_cast<double>(priced.result.paths));
    const double rough = priced.result.payoff.stdev.value_or(0) / root_paths;
    const std::size_t a_row = (flows.size() + most_rows - 1) / most_rows;
    for (std::size_t first = 0; first < flows.size(); first += a_row) {
        const std::size_t last = std::min(first + a_row, flows.size()) - 1;
        CashFlow sum;
        for (std::size_t i = first; i <= last; ++i) {
            sum.payment += flows[i].payment;
            sum.stopped += flows[i].stopped;
        }
        TextRow& row = table.rows.emplace_back();
        row.push_back(last > first ? when(first) + " to " + when(last) : when(first));
        row.push_back(rounded(sum.payment, rough));
        if (any_stop) row.push_back(fmt::format("{:.2f}%", 100 * sum.stopped));
    }
    return table;
}

}  // namespace optmc::io
