// A market that has been checked, with its underlyings found by name.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "optmc/trade.hpp"
#include "pricing/market/correlation.hpp"
#include "pricing/market/rates.hpp"
#include "pricing/position/field.hpp"
#include "pricing/trades/elapsed.hpp"

namespace optmc {

// Every function throws InputError.
class MarketIndex {
public:
    // Checks what concerns the market as a whole. The arguments must outlive the index.
    explicit MarketIndex(const MarketData& market, const Elapsed* elapsed = nullptr);

    // Null unless this is one trade's market on a later day.
    [[nodiscard]] const Elapsed* elapsed() const { return elapsed_; }

    // `field` is the one that gave the name.
    [[nodiscard]] const Underlying& underlying(const std::string& name, const char* field) const;

    [[nodiscard]] bool has_curves() const { return !curves_.empty(); }
    [[nodiscard]] const Rates& curve_of(const std::string& currency) const;

    [[nodiscard]] std::string currency_of(const Rates& curve) const;  // one of those

    // A time of the market in words: its date if the market knows today's, and else its days.
    [[nodiscard]] std::string date_at(double time) const;

    [[nodiscard]] CholeskyFactor factor_of(const std::vector<std::string>& names) const;

private:
    const MarketData& market_;
    const Elapsed* elapsed_;
    std::map<std::string_view, const Underlying*> underlyings_;
    std::map<std::string_view, Rates> curves_;
};

// The position with the terms of this underlying that its model uses.
Position with_terms_of(const Underlying& underlying, Position position);

// Those terms that the position has, as fields.
std::vector<const PositionField*> market_fields_of(const Position& position);

// Refuses a position that sets a field of Underlying, as the market's would hide it.
void refuse_own_market_fields(const Position& position);

}  // namespace optmc
