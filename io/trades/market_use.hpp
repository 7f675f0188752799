// Decides what a position takes from the market's curves and surfaces. A rate or a vol comes from
// its row, else from them, else from the market file, else from the flag.
#pragma once

#include <span>
#include <string>

#include "io/market/currencies.hpp"

namespace optmc::io {

struct MarketQuery {
    std::span<const std::string> underlyings{};  // one at least, which may be empty
    const FoundCurrency& currency;
    TermSet own{};      // the terms that a book's row gave
    TermSet general{};  // and those that a flag gave to the whole book
    bool is_linear = false;
};

struct MarketUse {
    TermSet from_tables{};   // among the rate, the foreign rate and the vol
    TermSet flat{};          // those that fell back to a flat number, as a table has none for them
    std::string currency{};  // of the curve
    std::string foreign_currency{};  // of the foreign curve
    bool has_surface = false;
    bool has_dividends = false;  // after today, though perhaps not before its expiry
    bool is_currency = false;    // under local-vol, it has a foreign rate in place of a dividend

    [[nodiscard]] bool any() const { return from_tables.any() || has_surface || has_dividends; }
};

// Sets the model if none is given, and erases the terms that the tables give. Throws InputError if
// a table lacks what the position needs.
MarketUse use_market(const MarketQuery& query, const Market& market, Terms& terms);

// The words for one of MarketUse::flat.
std::string flat_warning(Field field, const Market& market);

// Throws InputError if the position has another valuation date than the market's tables.
void require_market_today(const Terms& terms, const Market& market);

// Whether the model's price falls by cash dividends. A future's allows for them already.
bool takes_cash_dividends(Model model);

}  // namespace optmc::io
