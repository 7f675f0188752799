#include "io/risk/entries.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <type_traits>

#include "engine/run/exchange.hpp"
#include "io/output/kept_columns.hpp"
#include "io/text/text.hpp"
#include "io/trades/share.hpp"
#include "pricing/require.hpp"
#include "pricing/risk/exposure.hpp"
#include "pricing/risk/legs.hpp"

namespace optmc::io {
namespace {

void require_revaluable(const Book& book, std::size_t row, bool book_has_names,
                        bool moves_lognormally) {
    const Entry& entry = book.entries[row];
    if (book_has_names && book.underlyings[entry.underlying].empty())
        refuse(codes::missing, Field::underlying, "missing: name it, as the other rows do");
    if (!moves_lognormally || entry.kind != Entry::Kind::option) return;
    const Position position = book.options[entry.index];
    if (book.trade(row) == nullptr && has_legs(position)) return validate_legs(position);
    require(!(position.spot <= 0), "spot", position.spot,
            "a spot above 0, as the moves of risk are lognormal");
}

// A list of underlyings and a pair have the market's spelling, so a row on one of them takes it
// too.
std::vector<std::string> names_for_moves(const Book& book) {
    std::set<std::string_view> listed;
    for (const Currency& currency : book.currencies) listed.insert(currency.exchange.pair);
    for (const auto& trade : book.trades) {
        if (trade) listed.insert(trade->underlyings.begin(), trade->underlyings.end());
    }
    listed.erase("");
    std::vector<std::string> names = book.underlyings;
    for (std::size_t i = 0; i < book.market_spellings.size(); ++i) {
        if (listed.contains(book.market_spellings[i])) names[i] = book.market_spellings[i];
    }
    return names;
}

// NaN if the entry takes it from the market, as a list of underlyings does.
double spot_in(const BookEntry& entry) {
    if (entry.trade) return entry.trade->position.spot;
    return std::visit([](const auto& terms) { return terms.spot; }, entry.terms);
}

}  // namespace

Book book_for_revaluing(Book book, bool moves_lognormally) {
    const bool has_names = std::ranges::any_of(book.entries, [&](const Entry& entry) {
        return !book.underlyings[entry.underlying].empty();
    });
    book.refuse_rows([&](std::size_t row) -> std::optional<Diagnostic> {
        try {
            require_revaluable(book, row, has_names, moves_lognormally);
            return std::nullopt;
        } catch (const InputError& error) {
            Diagnostic fault = error.diagnostic();
            const std::string_view id = book.id(row);
            fault.message = message("{}{}: {}", id.empty() ? "" : in_quotes(id) + ": ", fault.field,
                                    fault.message);
            return fault;
        }
    });
    return book;
}

std::vector<std::size_t> good_rows_of(const Book& book) {
    std::vector<std::size_t> rows;
    for (std::size_t row = 0; row < book.entries.size(); ++row) {
        if (book.entries[row].kind != Entry::Kind::bad) rows.push_back(row);
    }
    return rows;
}

std::vector<BookEntry> entries_of(const Book& book, Diagnostics& diagnostics) {
    const std::vector<std::string> names = names_for_moves(book);
    std::vector<BookEntry> entries;
    std::set<std::string_view> doubted;
    for (const std::size_t row : good_rows_of(book)) {
        const Entry& entry = book.entries[row];
        const Position position = book.position(row);
        const ExchangeRate& exchange = book.currencies[entry.currency].exchange;
        BookEntry& added = entries.emplace_back(
            BookEntry{.id = is_missing(book.id(row)) ? fmt::format("line {}", entry.line)
                                                     : std::string{book.id(row)},
                      .underlying = names[entry.underlying],
                      .terms = position,
                      .conversion = {exchange.rate, exchange.pair, exchange.by_spot < 0}});
        if (entry.kind == Entry::Kind::stock)
            added.terms = optmc::Stock{position.spot, position.quantity, position.multiplier};
        if (book.trade(row) == nullptr) continue;
        added.trade = book.trades[entry.index];
        for (const Diagnostic& doubt : book.trade(row)->doubts) {
            if (!doubted.insert(doubt.code).second) continue;
            Diagnostic& placed = diagnostics.warnings.emplace_back(doubt);
            placed.file = book.name;
            placed.line = entry.line;
        }
    }
    if (entries.empty())
        throw input_error(codes::missing, {},
                          fmt::format("{} has no row that can be revalued", book.name));
    return entries;
}

std::vector<std::uint32_t> groups_of(const Book& book) {
    const RowGroups groups(book);
    if (groups.count() == 0) return {};
    const std::vector<std::size_t> rows = good_rows_of(book);
    std::map<std::size_t, std::uint32_t> numbers;
    for (const std::size_t row : rows) numbers[groups.of(row)];
    for (std::uint32_t next = 0; auto& [group, number] : numbers) number = next++;
    std::vector<std::uint32_t> found;
    found.reserve(rows.size());
    for (const std::size_t row : rows) found.push_back(numbers[groups.of(row)]);
    return found;
}

BookUnderlyings underlyings_in(const std::vector<BookEntry>& entries) {
    std::map<std::string_view, bool> has_option;
    for (const BookEntry& entry : entries) {
        const bool is_option =
            entry.trade ? !entry.trade->linear_type : std::holds_alternative<Position>(entry.terms);
        for (const std::string& name : underlyings_of(entry))
            has_option[name] = has_option[name] || is_option;
        if (!entry.conversion.pair.empty()) has_option.try_emplace(entry.conversion.pair);
    }
    BookUnderlyings names;
    for (const auto& [name, is_option] : has_option) {
        names.all.emplace_back(name);
        if (is_option) names.with_options.emplace_back(name);
    }
    return names;
}

void require_one_spot_each(const Book& book, const std::vector<BookEntry>& entries) {
    const std::vector<std::size_t> rows = good_rows_of(book);
    std::map<std::string_view, std::size_t> first_entries;
    for (std::size_t i = 0; i < entries.size(); ++i) {
        const BookEntry& entry = entries[i];
        if (std::isnan(spot_in(entry))) continue;
        const auto [name, first] = *first_entries.emplace(entry.underlying, i).first;
        if (spot_in(entry) == spot_in(entries[first])) continue;
        throw input_error(
            codes::conflict, {book.name, book.entries[rows[i]].line, "spot"},
            fmt::format("{} has two spots, {} here and {} on line {}: give it "
                        "one, or give each its own name in an underlying column",
                        name.empty() ? "the underlying" : in_quotes(name), spot_in(entry),
                        spot_in(entries[first]), book.entries[rows[first]].line));
    }
}

void share(Ranks& ranks, std::vector<BookEntry>& entries, MarketData& market) {
    if (ranks.size() == 1) return;
    std::vector<Trade> trades;
    for (const BookEntry& entry : entries) {
        if (entry.trade) trades.push_back(*entry.trade);
    }
    share(ranks, trades, market);
    broadcast_by(ranks, [&](auto& archive) {
        transfer_count(archive, entries);
        for (auto trade = trades.begin(); BookEntry & entry : entries) {
            static_assert(std::is_trivially_copyable_v<decltype(entry.terms)>);
            bool has_trade = entry.trade != nullptr;
            auto& [rate, pair, is_inverse] = entry.conversion;
            transfer(archive, entry.id, entry.underlying, has_trade, rate, pair, is_inverse);
            archive.raw(&entry.terms, sizeof entry.terms);
            if (has_trade && !entry.trade)
                entry.trade = std::make_shared<const Trade>(std::move(*trade++));
        }
    });
}

}  // namespace optmc::io
