// A market that has been checked, with its underlyings found by name.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "optmc/trade.hpp"
#include "pricing/market/correlation.hpp"

namespace optmc {

// Every function throws InputError.
class MarketIndex {
public:
    // Checks what concerns the market as a whole. The market must outlive the index.
    explicit MarketIndex(const MarketData& market);

    // The position with the terms of this underlying that its model uses.
    [[nodiscard]] Position on_underlying(Position position, const std::string& name) const;

    [[nodiscard]] CholeskyFactor factor_of(const std::vector<std::string>& names) const;

private:
    const MarketData& market_;
    std::map<std::string_view, const Underlying*> underlyings_;
};

// As MarketIndex::on_underlying, for an underlying that is at hand.
Position with_terms_of(const Underlying& underlying, Position position);

// Refuses a position that sets a field of Underlying, as the market's would hide it.
void refuse_own_market_fields(const Position& position);

}  // namespace optmc
