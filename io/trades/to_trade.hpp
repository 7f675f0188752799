// From a trade's terms and lists, as far as they were given, to a Trade.
#pragma once

#include <optional>

#include "io/fields/trade_terms.hpp"
#include "io/trades/assets.hpp"

namespace optmc::io {

// The assets that `underlyings` names, if it is given. Throws InputError.
std::optional<Assets> assets_of(const TradeTerms& trade, const Market& market, const Terms& flags);

// Whether the payoff looks at the price on dates, and so needs `steps` or `dates`.
bool needs_dates(const Terms& terms, const std::optional<Contract>& contract);

struct TradeSources {
    const Terms& terms;  // with the market's and the flags' filled in; its payoff is the contract's
    TermSet own;         // the terms that a book's row gave
    const TradeTerms& trade;
    const std::optional<Assets>& assets;
};

struct TradeHolding {
    Holding holding;  // with its trade, but not yet its market
    TermSet usable;   // the terms that it would use if it had them
};

// Throws InputError for what is missing or cannot be read, and for a date that is not in the
// future. The library's own limits are for validate.
TradeHolding to_trade(const TradeSources& sources);

// Reads a list of dates or years as years, and adds the dates to `calendar`.
std::vector<double> years_of(std::string_view name, const ListText& list, const Terms& terms,
                             std::map<double, Date>& calendar);

}  // namespace optmc::io
