// A priced book as CSV and as JSON.
#include "io/output/write_batch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <optional>

#include "io/output/in_order.hpp"

namespace optmc::io {
namespace {

using enum JsonWriter::Layout;

std::optional<std::string_view> unless_empty(std::string_view text) {
    return text.empty() ? std::nullopt : std::optional{text};
}

Rendering rows_of(const PricedBook& priced) {
    return {.count = priced.book.entries.size(), .threads = priced.result.run.threads};
}

void write_stock_input(JsonWriter& json, const Holding& holding) {
    json.key("input").object(lines, [&] {
        write_labels(json, holding);
        json.field("type", "stock");
        json.field("spot", holding.position.spot);
        json.field("quantity", holding.position.quantity);
        json.field("multiplier", holding.position.multiplier);
        json.field("premium", holding.position.premium);
    });
}

// Empty for a bad row.
std::string json_of(const PricedBook& priced, std::size_t index) {
    const Entry& entry = priced.book.entries[index];
    if (entry.kind == Entry::Kind::bad) {
        return {};
    }
    JsonWriter json;
    const Holding holding = priced.book.holding(index);
    const Valuation valuation = priced.valuation(index);
    json.object(one_line, [&] {
        json.field("id", unless_empty(holding.id));
        json.field("underlying", unless_empty(holding.underlying));
        json.field("line", std::uint64_t{entry.line});
        json.field("position_value", has_figures(valuation) ? std::optional{position_value(
                                                                  holding.position, valuation)}
                                                            : std::nullopt);
        write_valuation(json, valuation);
        if (entry.kind == Entry::Kind::stock) {
            write_stock_input(json, holding);
        } else {
            write_input(json, holding, priced.settings);
        }
    });
    return json.take();
}

void write_total(JsonWriter& json, const Total& total, bool with_greeks) {
    json.field("value", total.value);
    json.field("positions", std::uint64_t{total.positions});
    for (std::size_t i = 0; with_greeks && i < named_greeks.size(); ++i) {
        json.field(named_greeks.at(i).position_column, total.greeks.at(i));
    }
}

void write_totals(JsonWriter& json, const PricedBook& priced) {
    const Totals totals = priced.totals();
    json.key("total").object(lines, [&] {
        write_total(json, totals.book, priced.settings.greeks);
        json.key("by_underlying").array(lines, [&] {
            for (std::size_t i = 0; i < totals.by_underlying.size(); ++i) {
                if (totals.by_underlying[i].positions > 0) {
                    json.object(one_line, [&] {
                        json.field("underlying", unless_empty(priced.book.underlyings[i]));
                        write_total(json, totals.by_underlying[i], priced.settings.greeks);
                    });
                }
            }
        });
    });
}

}  // namespace

std::string error_cell(std::span<const Diagnostic> errors) {
    std::string text;
    for (const Diagnostic& error : errors) {
        text += fmt::format("{}line {}: {}", text.empty() ? "" : " | ", error.line,
                            worded(error.message, Spelling::flags));
    }
    return text;
}

Record record_of(const PricedBook& priced, std::size_t entry) {
    const Book& book = priced.book;
    Record record = to_record(book.holding(entry), priced.settings, priced.valuation(entry));
    if (const auto errors = book.errors_of(book.entries[entry]); !errors.empty()) {
        std::ranges::find(record, "error", &Column::name)->cell = error_cell(errors);
    }
    return record;
}

void write_csv(const PricedBook& priced, const Sink& sink) {
    sink(csv_header(to_record({}, priced.settings, {})));
    render_in_order(
        rows_of(priced), [&](std::size_t entry) { return csv_row(record_of(priced, entry)); },
        sink);
}

void write_json(const PricedBook& priced, std::span<const std::string> warnings, const Sink& sink) {
    const Book& book = priced.book;
    JsonWriter json;
    json.object(lines, [&] {
        json.key("positions").array(lines, [&] {
            const auto text_of = [&](std::size_t entry) { return json_of(priced, entry); };
            render_in_order(rows_of(priced), text_of, [&](std::string_view position) {
                if (!position.empty()) {
                    json.embed(position);
                    sink(json.take());
                }
            });
        });
        write_totals(json, priced);
        json.field("complete", priced.is_complete());
        json.key("errors").array(lines, [&] {
            for (const Diagnostic& error : book.errors) {
                json.object(one_line, [&] {
                    json.field("line", std::uint64_t{error.line});
                    json.field("field", unless_empty(error.field));
                    json.field("message", worded(error.message, Spelling::flags));
                });
                sink(json.take());
            }
        });
        json.key("warnings").array(lines, [&] {
            for (const std::string& warning : warnings) {
                json.value(warning);
            }
        });
        write_run(json, priced.result.run);
    });
    sink(json.take());
}

}  // namespace optmc::io
