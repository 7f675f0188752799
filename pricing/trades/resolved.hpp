// A trade that has been checked against its market, with every default filled in.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "pricing/contracts/tracer.hpp"
#include "pricing/trades/market_index.hpp"
#include "pricing/trades/timeline.hpp"

namespace optmc {

// One `on NAME:` block, and the prices that it reads under this trade's terms.
struct TradeBlock : BlockOutline {
    Schedules when = 0;
    bool reads_spot = false;
    bool reads_low = false;
    bool reads_high = false;
};

struct ResolvedTrade {
    Contract contract;
    Position position;  // the trade's own; with a text, its payoff is Payoff::contract
    std::vector<std::string> underlyings{};
    // For each asset, a valid digital on it. They serve the functions of a model and its terms.
    std::vector<Position> assets{};
    std::optional<Position> twin{};  // a position with the same price, and so the same closed form
    std::optional<CholeskyFactor> factor{};  // with several assets
    std::vector<double> weights{};
    ContractInputs inputs{};
    std::vector<TradeBlock> blocks{};
    Timeline timeline{};
    bool is_continuous = false;  // whether it watches `low` or `high` between the dates
    bool has_cliffs = false;
    int operations = 0;  // the rough count in one run of every block

    [[nodiscard]] int asset_count() const { return static_cast<int>(assets.size()); }
    [[nodiscard]] bool any_block(bool TradeBlock::*flag) const;
    [[nodiscard]] bool reads_extremes() const {
        return any_block(&TradeBlock::reads_low) || any_block(&TradeBlock::reads_high);
    }
    [[nodiscard]] Schedules schedules_with(bool TradeBlock::*flag) const;
    [[nodiscard]] std::vector<DateRun> date_runs() const;  // each takes a row of the table

    // The normals that each asset draws in a step for its bridges, and in all.
    [[nodiscard]] int bridge_normals() const;
    [[nodiscard]] int asset_normals() const;
};

// Both throw InputError for the first fault. If the trade is only a position, the first returns it.
std::optional<Position> as_position(const Trade& trade, const MarketIndex& market);
ResolvedTrade resolve(const Trade& trade, const MarketIndex& market);

}  // namespace optmc
