// The problem behind Engine::price_trade and Engine::batch_trades: each item is a trade, priced by
// itself. Those that are only positions go to a PositionsProblem.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "engine/cpu/stages.hpp"
#include "engine/problems/positions_problem.hpp"
#include "optmc/trade.hpp"
#include "pricing/trades/formula.hpp"
#include "pricing/trades/prepare.hpp"

namespace optmc {

class TradesProblem final : public Problem {
public:
    // Throws InputError for the first bad trade. The trades, the market and the settings must
    // outlive the problem. With `own_markets`, each trade has its own in place of the market.
    TradesProblem(std::span<const Trade> trades, const MarketData& market, const Settings& settings,
                  const cpu::Stages& stages, Arithmetic arithmetic = newest_arithmetic,
                  cpu::Threads threads = {}, ProgramSource programs = cached_programs(),
                  std::span<const MarketIndex> own_markets = {});

    [[nodiscard]] Identity identity() const override;
    [[nodiscard]] Shape shape(std::size_t item) const override { return shapes_[item]; }
    [[nodiscard]] Prepared prepare(std::size_t item) const override;
    [[nodiscard]] Prepared prepare_trained(std::size_t item, const Trainer& trainer) const override;
    [[nodiscard]] double path_cost(const Shape& shape, std::uint64_t count,
                                   double drawing) const override;
    [[nodiscard]] double deviation(std::size_t item) const override;
    [[nodiscard]] bool needs(Correction correction, const Settings& settings) const override;
    [[nodiscard]] bool is_certain(std::size_t item) const override;
    [[nodiscard]] Valuation certain_result(const Job& job, std::size_t item,
                                           std::uint64_t paths) const override;
    void refuse_faults(std::size_t item, const Evidence& evidence) const override;
    void annotate(std::size_t item, const Evidence& evidence, Valuation& result) const override;
    [[nodiscard]] const TradesProblem* trades() const override { return this; }

    // These serve the reverse pass.
    [[nodiscard]] const Trade& trade(std::size_t item) const { return trades_[item]; }
    [[nodiscard]] const MarketIndex& market() const { return index_; }
    [[nodiscard]] const ProgramSource& programs() const { return programs_; }
    [[nodiscard]] ResolvedTrade resolved(std::size_t item) const;
    [[nodiscard]] bool takes_greeks_in_reverse(std::size_t item) const;

private:
    [[nodiscard]] const PositionsProblem& plain() const { return plain_.value(); }
    [[nodiscard]] const MarketIndex& market_of(std::size_t item) const {
        return own_markets_.empty() ? index_ : own_markets_[item];
    }
    [[nodiscard]] Prepared prepare(std::size_t item, const Training& training) const;
    void find_formulas(cpu::Threads threads);
    [[nodiscard]] const FormulaFigures* formula(std::size_t item) const;

    std::span<const Trade> trades_;
    const MarketData& market_;
    MarketIndex index_;
    std::span<const MarketIndex> own_markets_;
    const Settings& settings_;
    const cpu::Stages& stages_;
    Estimation estimation_;
    ProgramSource programs_;
    std::vector<Shape> shapes_;
    // As many as fit a fixed amount of memory. The rest are resolved again when they are prepared.
    std::vector<std::unique_ptr<const ResolvedTrade>> resolved_;
    // In `positions_`, of each trade that is only a position.
    std::vector<std::optional<std::size_t>> places_;
    std::vector<Position> positions_;
    std::vector<BeyondFlat> beyond_;  // by trade
    std::optional<PositionsProblem> plain_;
    std::vector<std::optional<FormulaFigures>> formulas_;  // by trade, if that is the method
};

// The prices on a trade's first `count` paths. Throws InputError.
Paths paths_of(const Trade& trade, const MarketData& market, const Settings& settings,
               const cpu::Stages& stages, std::uint64_t count);

}  // namespace optmc
