// A plan's scenarios, as changes to the markets of its tabled contracts.
#pragma once

#include <span>
#include <vector>

#include "pricing/horizon/table_fit.hpp"
#include "pricing/risk/plan.hpp"

namespace optmc {

inline constexpr double largest_vol_move = 3;  // at which a contract is valued: a ratio of 8

class ScenarioChanges {
public:
    // Both must outlive it.
    ScenarioChanges(const RiskPlan& plan, const RiskRequest& request);

    [[nodiscard]] const RiskPlan& plan() const { return plan_; }

    // From a move in each row. A scenario of a history also has each day's close.
    static MarketChange of(const TabledContract& contract, std::span<const double> moves);
    [[nodiscard]] MarketChange replayed(const TabledContract& contract,
                                        std::uint64_t scenario) const;

    // Whether a replayed scenario touches the contract's barrier on the way, and ends clear of it.
    [[nodiscard]] bool touch_and_return(const TabledContract& contract) const;

    [[nodiscard]] TableRange range_of(const TabledContract& contract) const;

    // Scenarios that are spread more widely than the plan's, and the most extreme of a history's in
    // these rows. Each has a move in each of the rows.
    [[nodiscard]] std::vector<std::vector<double>> scattered(std::span<const int> rows) const;
    static std::size_t scattered_count(std::size_t rows);

private:
    [[nodiscard]] std::span<const double> past_moves(int row) const;
    [[nodiscard]] Pair<double> span_of(int row, double deviations) const;
    void scatter(std::size_t count);

    const RiskPlan& plan_;
    const History* history_;
    std::vector<std::size_t> columns_;  // the history's, by factor
    std::vector<std::vector<double>>
        sorted_growths_;  // of a history, by row, where a table needs them
    std::vector<std::vector<double>> scattered_;
};

}  // namespace optmc
