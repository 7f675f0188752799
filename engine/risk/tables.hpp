// Builds the values that stand in for the formulas of a plan's tabled contracts, and checks them.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "engine/risk/revaluer.hpp"
#include "pricing/risk/tabulation.hpp"

namespace optmc {

struct ScenarioMoves {
    std::uint64_t number = 0;
    std::vector<double> moves{};  // in every row
};

// Both functions are collective.
class RiskTables {
public:
    RiskTables(const RiskRequest& request, Revaluer& revaluer)
        : request_(request), revaluer_(revaluer) {}

    // Makes the plan ready. Throws InputError or RevaluationStopped.
    void fill(RiskPlan& plan);

    // The largest error that the values make in the loss of one of these scenarios, in money. The
    // full revaluation has other paths, and more, so this takes in the noise of a simulation too.
    // It gives nothing if it is stopped.
    std::optional<double> error_in(const RiskPlan& plan, std::span<const ScenarioMoves> scenarios);

private:
    // How a contract's values are found.
    struct Effort {
        bool by_formula = false;
        std::uint64_t paths = 0;
    };

    // What a contract's simulated values lack, as more paths know two of them better.
    struct Anchor {
        double today = 0;
        double offset = 0;  // to add to each value at the horizon
    };

    [[nodiscard]] Revaluer::Wanted wanted(const RiskPlan& plan, std::size_t contract,
                                          MarketChange change, std::uint64_t more_paths) const;
    bool choose_efforts(const ScenarioChanges& scenarios);
    void complete(const RiskPlan& plan, std::size_t first, std::span<Tabulation> some);
    void for_each_on_ranks(std::size_t items, const std::function<void(std::size_t)>& work);
    std::vector<Anchor> anchors(const RiskPlan& plan, std::uint64_t more_paths, std::uint64_t seed);
    double largest_error(const RiskPlan& plan, std::span<const ScenarioMoves> scenarios);

    const RiskRequest& request_;
    Revaluer& revaluer_;
    std::vector<Effort> efforts_;  // as RiskPlan::tabled
};

}  // namespace optmc
