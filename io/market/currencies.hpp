// The currency of a price, currency pairs, and exchange rates.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "io/books/book.hpp"
#include "io/market/market.hpp"

namespace optmc::io {

inline constexpr std::string_view currency_headers =
    "currency ccy currencycode tradecurrency curr crncy devise waehrung w\u00e4hrung";

// "USD" for "usd" and "$". Pence are "GBp", which keeps its case.
std::string currency_code(std::string_view text);

// "GBP" for pence, and else the code itself.
std::string_view whole_currency(std::string_view code);

// The column that --column names, else one of words that is headed "currency" or "ccy".
std::optional<std::size_t> currency_column(const Table& table, const BookOptions& options);

struct Denomination {
    std::string currency{};  // of the price; empty if it is not known
    std::string foreign{};   // of the asset, if that is a currency
};

// Reads EURUSD, EUR/USD and the like.
std::optional<Denomination> currency_pair(std::string_view name);

struct CurrencySources {
    std::string_view stated{};       // by the row
    std::string_view underlyings{};  // with ; between them
    std::string_view flag{};
};

struct FoundCurrency : Denomination {
    std::string conflict{};   // why the sources cannot all be right, if they cannot
    std::string overruled{};  // the market file's currency, if the row states another
};

// It comes from the row, else the market file, else the name of a pair, else the flag.
FoundCurrency find_currency(const CurrencySources& sources, const Market& market);

// The curve for this currency, or null. The only curve also serves a currency that is not known.
const Curve* curve_of(std::string_view currency, const Market& market);

bool has_named_curve(std::string_view currency, const Market& market);

// One unit of `from` in `to`, by the spot of their pair. Throws InputError if there is none.
ExchangeRate exchange_rate(std::string_view from, std::string_view to, const Market& market);

}  // namespace optmc::io
