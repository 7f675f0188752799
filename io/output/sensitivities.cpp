// Sensitivities under the user's names, as a tree and as a table; and a book's totals of them.
#include "io/output/sensitivities.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <tuple>
#include <utility>

#include "io/market/currencies.hpp"
#include "io/output/priced_book.hpp"
#include "io/output/sensitivity_sums.hpp"
#include "io/trades/assets.hpp"

namespace optmc::io {
namespace {

bool is_unnamed(const Book& book, std::size_t entry) {
    const Entry& at = book.entries[entry];
    return at.kind != Entry::Kind::bad && book.underlyings[at.underlying].empty();
}

bool unnamed_rows_are_alike(const Book& book) {
    std::optional<std::pair<double, std::uint32_t>> first;
    for (std::size_t entry = 0; entry < book.entries.size(); ++entry) {
        if (!is_unnamed(book, entry)) continue;
        const std::pair own{book.position(entry).spot, book.entries[entry].currency};
        if (own != first.value_or(own)) return false;
        first = own;
    }
    return true;
}

// The lines of a table of sensitivities, which its columns share.
struct SensitivityLines {
    struct Line {
        std::size_t owner;
        const Sensitivity* row;  // null if the owner's are not known
    };

    std::vector<OwnedSensitivities> owners;
    std::vector<Line> lines{};
};

// Brings together the rows of one input and name, by maturity and then by strike.
std::vector<Sensitivity> in_ladders(std::vector<Sensitivity> rows) {
    std::map<std::array<std::string, 3>, std::size_t> ladders;
    const auto place_of = [&](const Sensitivity& row) {
        const auto known =
            ladders.try_emplace({row.input, row.underlying, row.currency}, ladders.size());
        return std::tuple{known.first->second, row.maturity, row.strike};
    };
    std::ranges::for_each(rows, place_of);
    std::ranges::stable_sort(rows, {}, place_of);
    return rows;
}

}  // namespace

void name_sensitivities(Valuation& valuation, std::string_view underlying,
                        std::string_view currency) {
    if (!valuation.sensitivities) return;
    for (Sensitivity& row : *valuation.sensitivities) {
        if (row.input == info(Field::rate).name) {
            row.currency = std::string{
                whole_currency(row.currency.empty() ? currency : std::string_view{row.currency})};
        } else if (row.underlying.empty() || row.underlying == unnamed_underlying) {
            row.underlying = underlying;
        }
    }
}

void name_sensitivities(const Book& book, std::span<Valuation> valuations) {
    const std::vector<std::string> underlyings = underlyings_of_sensitivities(book);
    for (std::size_t entry = 0; entry < book.entries.size(); ++entry) {
        const Entry& at = book.entries[entry];
        if (at.kind != Entry::Kind::option) continue;
        name_sensitivities(valuations[at.index], underlyings[entry], book.currency(entry));
    }
}

std::vector<std::string> underlyings_of_sensitivities(const Book& book) {
    const bool are_alike = unnamed_rows_are_alike(book);
    std::vector<std::string> underlyings(book.entries.size());
    for (std::size_t entry = 0; entry < underlyings.size(); ++entry) {
        const std::string_view currency = book.currency(entry);
        underlyings[entry] = are_alike || !is_unnamed(book, entry)
                                 ? book.market_spellings[book.entries[entry].underlying]
                                 : fmt::format("(spot {}{}{})", book.position(entry).spot,
                                               currency.empty() ? "" : " ", currency);
    }
    return underlyings;
}

Sensitivities total_sensitivities(const PricedBook& priced) {
    const Book& book = priced.book;
    SensitivitySums sums;
    for (const std::size_t entry : priced.good_entries()) {
        const PositionRow at = priced.row(entry);
        const Sensitivities& own = at.valuation.sensitivities;
        if (!own) return std::nullopt;
        const double units = at.position.quantity * at.position.multiplier;
        const ExchangeRate& exchange = book.currencies[book.entries[entry].currency].exchange;
        for (const Sensitivity& row : *own) sums.add(key_of_input(row), row, units * exchange.rate);
        if (exchange.pair.empty()) continue;
        sums.add({.input = info(Field::spot).name, .underlying = exchange.pair},
                 {.value = at.valuation.price, .std_error = at.valuation.std_error},
                 units * exchange.by_spot);
    }
    return in_ladders(sums.rows());
}

void write_sensitivities(TreeWriter& out, const Sensitivities& rows) {
    out.key(info(Field::sensitivities).name);
    if (!rows) return out.value(std::monostate{});
    const std::vector<Sensitivity>& all = *rows;
    out.objects(all.size(), [&](TreeWriter& item, std::size_t i) {
        const Sensitivity& row = all[i];
        item.field("input", row.input);
        item.field("underlying", unless_empty(row.underlying));
        item.field("other", unless_empty(row.other));
        item.field("maturity", row.maturity);
        item.field("strike", row.strike);
        item.field("value", row.value);
        item.field("std_error", row.std_error);
        item.field("currency", unless_empty(row.currency));
    });
}

ResultTable sensitivity_lines(std::vector<OwnedSensitivities> owners) {
    using enum ResultColumn::Type;
    using Row = const Sensitivity&;
    const auto all = std::make_shared<SensitivityLines>(SensitivityLines{std::move(owners)});
    for (std::size_t owner = 0; owner < all->owners.size(); ++owner) {
        const Sensitivities& rows = *all->owners[owner].rows;
        if (!rows) {
            all->lines.push_back({owner, nullptr});
            continue;
        }
        for (Row row : *rows) all->lines.push_back({owner, &row});
    }
    ResultTable table{all->lines.size()};
    table.columns.push_back({"id", text, [all](std::size_t line) -> Cell {
                                 return all->owners[all->lines[line].owner].id;
                             }});
    const auto add = [&](std::string header, ResultColumn::Type type, Cell (*cell)(Row)) {
        table.columns.push_back({std::move(header), type, [all, cell](std::size_t line) {
                                     const Sensitivity* const row = all->lines[line].row;
                                     return row != nullptr ? cell(*row) : Cell{};
                                 }});
    };
    add("input", text, [](Row row) { return Cell{row.input}; });
    add("underlying", text, [](Row row) { return Cell{row.underlying}; });
    add("other", text, [](Row row) { return Cell{row.other}; });
    add("maturity", number, [](Row row) { return cell_of(row.maturity); });
    add("strike", number, [](Row row) { return cell_of(row.strike); });
    add("value", number, [](Row row) { return Cell{row.value}; });
    add("std_error", number, [](Row row) { return cell_of(row.std_error); });
    add("currency", text, [](Row row) { return Cell{row.currency}; });
    return table;
}

ResultTable sensitivity_lines(const PricedBook& priced) {
    const std::size_t entries = priced.book.entries.size();
    std::vector<OwnedSensitivities> owners;
    owners.reserve(entries + 1);
    for (std::size_t entry = 0; entry < entries; ++entry) {
        const PositionRow at = priced.row(entry);
        owners.push_back({name_of_entry(priced, entry), &at.valuation.sensitivities});
    }
    if (priced.sensitivities()) owners.push_back({"", &priced.sensitivities()});
    return sensitivity_lines(std::move(owners));
}

}  // namespace optmc::io
