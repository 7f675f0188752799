// Chooses where a tabled contract must be valued, and makes its StoredValues from the answers.
#pragma once

#include <span>
#include <vector>

#include "pricing/risk/scenario_changes.hpp"

namespace optmc {

class Tabulation {
public:
    // `may_list` lets it simulate each scenario of a history in full, where a table would not do.
    Tabulation(const ScenarioChanges& scenarios, const TabledContract& contract, bool by_formula,
               bool may_list);

    // Whether a table or a proxy would miss something that a replayed scenario has.
    static bool gains_by_listing(const ScenarioChanges& scenarios, const TabledContract& contract);

    [[nodiscard]] std::size_t expected_points() const;

    // It is finished when it wants no more values.
    [[nodiscard]] std::size_t wanted() const;
    [[nodiscard]] MarketChange change(std::size_t index) const;
    void take(std::span<const double> values, double noise);

    // `offset` is added to each of the values that it took.
    [[nodiscard]] StoredValues finish(double today, double offset) const;

private:
    [[nodiscard]] std::vector<double> barrier_tables(double offset, double unit) const;

    const ScenarioChanges& scenarios_;
    const TabledContract& contract_;
    bool by_formula_;
    Leg::Kind kind_ = Leg::table;
    std::vector<TableFit> tables_;  // a second is for a barrier that has been touched
    std::vector<int> rows_;         // a proxy's
    std::vector<std::vector<double>> points_;
    std::vector<double> values_;  // at those, or in each scenario
};

}  // namespace optmc
