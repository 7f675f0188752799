// Looks up the rows of a book.
#include "io/books/book.hpp"

namespace optmc::io {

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
    if (trade(entry) != nullptr) {
        held.trade = trades[at.index];
        held.market = market;
    }
    return held;
}

const DatedTrade* Book::trade(std::size_t entry) const {
    const Entry& at = entries[entry];
    return at.kind == Entry::Kind::option && !trades.empty() ? trades[at.index].get() : nullptr;
}

}  // namespace optmc::io
