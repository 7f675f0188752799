// What the output says of a trade, beyond what it says of any position.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "io/fields/terms.hpp"
#include "optmc/result.hpp"
#include "optmc/trade.hpp"
#include "pricing/trades/terms_used.hpp"

namespace optmc::io {

// The trade's own contract, or the built-in one that it names. A plain payoff has none.
std::optional<Contract> paying_contract(const Trade& trade);

// Whether the trade's position has a value that counts in this field.
bool has_own(Field term, const Trade& trade);

// Those given, or else equal ones. It is empty if the contract takes none, or has a default.
std::vector<double> weights_in_force(const Trade& trade);

// A contract's own text watches its extremes continuously, unless the trade says otherwise.
std::optional<Monitoring> monitoring_in_force(const Trade& trade);

// In these two, `used` is null for a plain position. With several underlyings there is no one vol
// or forward, and each is then NaN.

// The position, with the rate and the vol that it took from curves and surfaces.
Position as_priced(Position position, const TermsUsed* used);
double forward_used(const Position& position, const TermsUsed* used);

// The trade's position on each of its `underlyings`, with that one's terms from the market.
std::vector<Position> assets_in_market(const Trade& trade, const MarketData& market,
                                       const TermsUsed& used);

// Whether the field is a member of Underlying that the model uses. Local vol reports a vol too.
bool is_asset_term(Field term, Model model);

// The date of each flow. It is empty unless they were all given as dates.
std::vector<std::string> dates_of(std::span<const CashFlow> flows, const DatedTrade* trade);

}  // namespace optmc::io
