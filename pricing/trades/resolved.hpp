// A trade that has been checked against its market, with every default filled in.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "pricing/contracts/tracer.hpp"
#include "pricing/trades/flat.hpp"
#include "pricing/trades/timeline.hpp"

namespace optmc {

// One `on NAME:` block, and the prices that it reads under this trade's terms.
struct TradeBlock : BlockOutline {
    Schedules when = 0;
    bool reads_spot = false;
    bool reads_low = false;
    bool reads_high = false;

    int past_runs = 0;
    // Each asset's extremes in the past, since the block last ran. Empty if it has no past.
    std::vector<double> past_low{};
    std::vector<double> past_high{};
};

struct ResolvedTrade {
    Contract contract;
    Position
        position;  // the trade's own, with the zero rate to expiry and any text's Payoff::contract
    std::vector<std::string> underlyings{};
    // For each asset, a valid digital on it. They serve the functions of a model and its terms.
    std::vector<Position> assets{};
    std::optional<FlatEquivalent> twin{};    // it has the same price, and so the same closed form
    std::optional<CholeskyFactor> factor{};  // with several assets
    std::vector<double> weights{};
    ContractInputs inputs{};
    std::vector<TradeBlock> blocks{};
    Timeline timeline{};      // of the dates to come
    std::size_t lead_in = 0;  // those of them up to a start that is still to come

    // These three are by asset, and empty on a flat market. Their times are the market's.
    std::vector<Forwards> forwards{};                // with the dividends that are escrowed
    std::vector<std::vector<CashDividend>> drops{};  // those by which the price itself drops
    std::vector<FittedSurface> surfaces{};           // only under local vol
    double market_years = 1;

    // A knock-out's rebate is discounted as if paid so many years before its date, but not before
    // today.
    double rebate_lead = 0;
    bool watches_today = true;  // whether today's spot is among `low` and `high`
    bool has_ended = false;     // whether it was stopped or knocked out in the past
    double elapsed = 0;         // as Elapsed::years
    double paid_meanwhile = 0;  // by the contract, in that time
    std::vector<Diagnostic> warnings{};
    bool is_continuous = false;  // whether it watches `low` or `high` between the dates
    bool has_cliffs = false;
    int operations = 0;  // the rough count in one run of every block

    std::optional<Rights> rights{};
    bool exercises_today = false;
    int most_decisions = 0;  // the offers to end early that are still to come
    int path_states = 0;     // as in ContractTracer

    [[nodiscard]] int asset_count() const { return static_cast<int>(assets.size()); }
    [[nodiscard]] bool any_block(bool TradeBlock::*flag) const;
    [[nodiscard]] bool reads_extremes() const {
        return any_block(&TradeBlock::reads_low) || any_block(&TradeBlock::reads_high);
    }
    [[nodiscard]] Schedules schedules_with(bool TradeBlock::*flag) const;
    // Whether today's spot can hit a barrier. One on dates does not look at a horizon between them.
    [[nodiscard]] bool barrier_sees_spot() const { return is_continuous || elapsed == 0; }
    [[nodiscard]] bool is_on_flat_market() const { return forwards.empty(); }
    [[nodiscard]] bool has_escrow() const;
    [[nodiscard]] bool has_drops() const;

    // Each run takes a row of the table. The loop over the dates has the first `looped_blocks`.
    [[nodiscard]] std::vector<DateRun> date_runs(std::size_t looped_blocks) const;
    [[nodiscard]] std::vector<DateRun> date_runs() const { return date_runs(blocks.size()); }

    // The logarithm of an asset's growth from today, before cash dividends.
    [[nodiscard]] double growth(std::size_t asset, double time) const;
    [[nodiscard]] double discount(double time) const;

    // The normals that each asset draws in a step for its bridges, and in all.
    [[nodiscard]] int bridge_normals() const;
    [[nodiscard]] int asset_normals() const;
};

// Throws InputError for the first fault.
ResolvedTrade resolve(const Trade& trade, const MarketIndex& market);

}  // namespace optmc
