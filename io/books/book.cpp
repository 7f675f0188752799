// Looks up the rows of a book.
#include "io/books/book.hpp"

#include <utility>

namespace optmc::io {

std::string_view KeptColumns::cell(std::size_t entry, std::size_t header) const {
    const std::size_t index = entry * headers.size() + header;
    const std::size_t start = index == 0 ? 0 : ends[index - 1];
    return std::string_view{text}.substr(start, ends[index] - start);
}

std::string_view Book::id(std::size_t entry) const {
    const std::size_t start = entry == 0 ? 0 : entries[entry - 1].id_end;
    return std::string_view{ids}.substr(start, entries[entry].id_end - start);
}

std::span<const Diagnostic> Book::errors_of(const Entry& entry) const {
    return entry.kind == Entry::Kind::bad
               ? std::span{errors}.subspan(entry.index, entry.error_count)
               : std::span<const Diagnostic>{};
}

Position Book::position(std::size_t entry) const {
    const Entry& at = entries[entry];
    if (at.kind == Entry::Kind::stock) {
        const auto& [spot, quantity, multiplier, premium] = stocks[at.index];
        return {.spot = spot, .quantity = quantity, .multiplier = multiplier, .premium = premium};
    }
    return at.kind == Entry::Kind::option ? options[at.index] : Position{};
}

Holding Book::holding(std::size_t entry) const {
    const Entry& at = entries[entry];
    Holding held{position(entry), std::string{id(entry)}, underlyings[at.underlying], at.days,
                 at.dates};
    held.currency = currency(entry);
    held.market = market;
    if (trade(entry) != nullptr) held.trade = trades[at.index];
    return held;
}

const DatedTrade* Book::trade(std::size_t entry) const {
    const Entry& at = entries[entry];
    return at.kind == Entry::Kind::option && !trades.empty() ? trades[at.index].get() : nullptr;
}

void Book::refuse_rows(const std::function<std::optional<Diagnostic>(std::size_t)>& fault_of) {
    Book good;
    const auto keep = [](auto& list, const auto& item) {
        list.push_back(item);
        return static_cast<std::uint32_t>(list.size() - 1);
    };
    for (std::size_t row = 0; row < entries.size(); ++row) {
        Entry& entry = entries[row];
        if (entry.kind == Entry::Kind::bad) {
            const auto own = errors_of(entry);
            entry.index = static_cast<std::uint32_t>(good.errors.size());
            good.errors.insert(good.errors.end(), own.begin(), own.end());
        } else if (std::optional<Diagnostic> fault = fault_of(row)) {
            fault->file = name;
            fault->line = entry.line;
            fault->id = id(row);
            entry.kind = Entry::Kind::bad;
            entry.index = keep(good.errors, *fault);
            entry.error_count = 1;
        } else if (entry.kind == Entry::Kind::stock) {
            entry.index = keep(good.stocks, stocks[entry.index]);
        } else {
            if (!trades.empty()) good.trades.push_back(trades[entry.index]);
            entry.index = keep(good.options, options[entry.index]);
        }
    }
    options = std::move(good.options);
    trades = std::move(good.trades);
    stocks = std::move(good.stocks);
    errors = std::move(good.errors);
}

Diagnostic worded_for_row(Diagnostic fault) {
    fault.severity = Severity::error;
    fault.message = fault.file.empty() && !fault.field.empty()
                        ? message("{}: {}", fault.field, fault.message)
                        : with_place(fault);
    return fault;
}

}  // namespace optmc::io
