// From a trade's terms and lists, as far as they were given, to a Trade.
#pragma once

#include <optional>

#include "io/fields/trade_terms.hpp"
#include "io/trades/assets.hpp"
#include "io/trades/market_use.hpp"

namespace optmc::io {

// The assets that `underlyings` names, if it is given. Throws InputError.
std::optional<Assets> assets_of(const TradeTerms& trade, const Market& market, const Terms& flags);

// Whether the payoff looks at the price on dates.
bool payoff_has_dates(const Terms& terms, const std::optional<Contract>& contract);

// Whether the payoff or a Bermudan's exercise needs `steps`, `dates` or a `frequency`.
bool needs_dates(const Terms& terms, const std::optional<Contract>& contract);

struct TradeSources {
    const Terms& terms;  // with the market's and the flags' filled in; its payoff is the contract's
    TermSet own;         // the terms that a book's row gave
    const TradeTerms& trade;
    const std::optional<Assets>& assets;
    const Market& market;
    const MarketUse& use;
    std::string_view underlying{};  // unless there are `assets`
    std::optional<LinearType> linear_type{};
};

struct TradeHolding {
    Holding holding;  // with its trade, but not yet its market
    TermSet usable;   // the terms that it would use if it had them
};

// Throws InputError for what is missing or cannot be read. `trade` must have no detail that it has
// no use for. The library's own limits are for validate.
TradeHolding to_trade(const TradeSources& sources);

// True if the trade has nothing but its position, which then keeps a position's bits and speed.
bool is_plain(const Trade& trade);

}  // namespace optmc::io
