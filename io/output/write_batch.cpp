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
        write_input(out, priced.book.holding(index), priced.settings);
    }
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

}  // namespace

void write_batch(TreeWriter& out, const PricedBook& priced,
                 const std::vector<std::string>& warnings, Spelling spelling) {
    const std::vector<std::size_t>& entries = priced.good_entries();
    const bool with_greeks = priced.settings.greeks;
    out.object(TreeWriter::Layout::lines, [&] {
        out.key("positions").objects(entries.size(), [&](TreeWriter& item, std::size_t i) {
            write_priced_entry(item, priced, entries[i]);
        });
        out.key("total").object(TreeWriter::Layout::lines, [&] {
            write_total(out, priced.total(), with_greeks);
            const std::vector<Total>& groups = priced.by_underlying();
            out.key("by_underlying").objects(groups.size(), [&](TreeWriter& item, std::size_t i) {
                item.field("underlying", unless_empty(groups[i].name));
                write_total(item, groups[i], with_greeks);
                write_bounds(item, groups[i], with_greeks);
            });
            write_bounds(out, priced.total(), with_greeks);
        });
        out.field("complete", priced.is_complete());
        write_errors(out, priced.book.errors, spelling);
        out.key("warnings").value(warnings, TreeWriter::Layout::lines);
        write_run(out, priced.result.run);
        write_unread_columns(out, priced.book);
    });
}

}  // namespace optmc::io
