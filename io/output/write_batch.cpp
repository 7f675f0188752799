// A priced book as a tree, whose keys are those of the JSON.
#include <cstdint>
#include <optional>

#include "io/output/priced_book.hpp"

namespace optmc::io {
namespace {

void write_stock_input(TreeWriter& out, const Holding& holding) {
    out.key("input").object(TreeWriter::Layout::lines, [&] {
        write_labels(out, holding);
        out.field("type", "stock");
        out.field("spot", holding.position.spot);
        out.field("quantity", holding.position.quantity);
        out.field("multiplier", holding.position.multiplier);
        out.field("premium", holding.position.premium);
    });
}

void write_total(TreeWriter& out, const Total& total, bool with_greeks) {
    const auto greeks = std::span{total.greeks}.first(with_greeks ? named_greeks.size() : 0);
    out.field("value", total.value.value);
    out.field("positions", std::uint64_t{total.positions});
    for (std::size_t i = 0; i < greeks.size(); ++i) {
        const auto& greek = greeks[i];
        out.field(named_greeks.at(i).position_column,
                  greek ? std::optional{greek->value} : std::nullopt);
    }
}

void write_bounds(TreeWriter& out, const Total& total, bool with_greeks) {
    out.field("std_error_bound", total.value.std_error_bound);
    for (std::size_t i = 0; with_greeks && i < named_greeks.size(); ++i) {
        out.field(std::string{named_greeks.at(i).position_column} + "_std_error_bound",
                  total.greeks.at(i).value_or(BoundedSum{}).std_error_bound);
    }
}

// What follows a total's value and Greeks: their errors, and its cash Greeks.
void finish_total(TreeWriter& out, const Total& total, bool with_greeks) {
    write_bounds(out, total, with_greeks);
    for (std::size_t i = 0; with_greeks && i < total.cash.size(); ++i) {
        const std::string name{cash_greek_names.at(i)};
        out.field(name, total.cash.at(i).value);
        out.field(name + "_std_error_bound", total.cash.at(i).std_error_bound);
    }
}

void write_groups(TreeWriter& out, const PricedBook& priced) {
    const std::vector<Total>& totals = priced.by_group();
    out.key("groups").objects(totals.size(), [&](TreeWriter& item, std::size_t i) {
        priced.groups.write_keys(item, totals[i].group);
        write_total(item, totals[i], priced.settings.greeks);
        finish_total(item, totals[i], priced.settings.greeks);
    });
}

}  // namespace

void write_priced_entry(TreeWriter& out, const PricedBook& priced, std::size_t index) {
    const Entry& entry = priced.book.entries[index];
    const PositionRow row = priced.row(index);
    out.field("id", unless_empty(row.id));
    out.field("underlying", unless_empty(row.underlying));
    out.field("line", std::uint64_t{entry.line});
    out.field("position_value", has_figures(row.valuation)
                                    ? std::optional{position_value(row.position, row.valuation)}
                                    : std::nullopt);
    write_valuation(out, row.valuation, row.trade);
    if (entry.kind == Entry::Kind::stock) {
        write_stock_input(out, priced.book.holding(index));
    } else {
        write_input(out, priced.book.holding(index), priced.settings, row.used);
    }
    write_cash_greeks(out, row);
    const std::string_view currency = priced.book.currency(index);
    if (!currency.empty()) out.field("currency", currency);
    if (!priced.book.report_currency.empty()) {
        out.field("exchange_rate", row.exchange_rate);
        out.field("converted_value",
                  has_figures(row.valuation) ? std::optional{converted_value(row)} : std::nullopt);
    }
    write_kept_cells(out, priced.book, index);
    if (priced.settings.sensitivities) write_sensitivities(out, row.valuation.sensitivities);
}

void write_rest_of_batch(TreeWriter& out, const PricedBook& priced,
                         const std::vector<std::string>& warnings, Spelling spelling) {
    const bool with_greeks = priced.settings.greeks;
    out.key("total").object(TreeWriter::Layout::lines, [&] {
        write_total(out, priced.total(), with_greeks);
        const std::vector<Total>& groups = priced.by_underlying();
        out.key("by_underlying").objects(groups.size(), [&](TreeWriter& item, std::size_t i) {
            item.field("underlying", unless_empty(groups[i].name));
            write_total(item, groups[i], with_greeks);
            finish_total(item, groups[i], with_greeks);
        });
        finish_total(out, priced.total(), with_greeks);
        const std::string& currency = priced.book.report_currency;
        if (!currency.empty()) out.field("currency", currency);
    });
    if (!priced.book.kept.by.empty()) write_groups(out, priced);
    if (priced.settings.sensitivities) write_sensitivities(out, priced.sensitivities());
    out.field("complete", priced.is_complete());
    write_errors(out, priced.book.errors, spelling);
    out.key("warnings").value(warnings, TreeWriter::Layout::lines);
    write_run(out, priced.result.run);
    write_unread_columns(out, priced.book);
}

void write_batch(TreeWriter& out, const PricedBook& priced,
                 const std::vector<std::string>& warnings, Spelling spelling) {
    const std::vector<std::size_t>& entries = priced.good_entries();
    out.object(TreeWriter::Layout::lines, [&] {
        out.key("positions").objects(entries.size(), [&](TreeWriter& item, std::size_t i) {
            write_priced_entry(item, priced, entries[i]);
        });
        write_rest_of_batch(out, priced, warnings, spelling);
    });
}

}  // namespace optmc::io
