// The numbers of the market and the model that a trade depends on, and how to move each one.
// Vol quotes and correlations are too many to move one by one, and are not among them.
#pragma once

#include <vector>

#include "optmc/result.hpp"
#include "pricing/trades/asset_market.hpp"

namespace optmc {

struct Input {
    enum Kind {
        field,          // of Underlying
        surface_vol,    // the Black vol that an asset takes from its surface; it has no row
        cash_dividend,  // these three are one asset's own, and the rest are shared
        flat_rate,
        pillar,
        time,  // today moves back; it has no row either
    };

    Kind kind = field;
    std::size_t asset = 0;
    const PositionField* term = nullptr;
    std::size_t index = 0;  // of a dividend or a pillar
    Rates curve{};
    double size = 1;  // the change over which the price may bend
    double room_below = 0;
    double room_above = 0;
    Sensitivity row{};  // with no figures

    [[nodiscard]] bool is_shared() const { return kind >= flat_rate; }
    [[nodiscard]] bool is(std::string_view name) const { return row.input == name; }
};

class TradeInputs {
public:
    // The trade must be valid, and outlive it.
    TradeInputs(const Trade& of, const MarketIndex& market);

    // An asset's surface, and any vol that it took from there, stay as they are.
    void move(const Input& input, double by, AssetMarket& asset) const;

    [[nodiscard]] std::string name_of(std::size_t asset) const;

    const Trade& trade;
    std::vector<AssetMarket> assets;
    std::vector<Input> list;
    std::vector<Diagnostic> warnings;  // about those that are left out

private:
    void add_own(std::size_t asset, double horizon);
    void add_pillars(const Rates& curve, const MarketIndex& market, double horizon, double size);
};

// The warning that some sensitivities are not given.
Diagnostic left_out(std::string message);

}  // namespace optmc
