// The results of risk's second pass over the scenarios. Once the quantiles are known, that pass
// finds what each contract loses beyond them, and the worst scenarios.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "engine/devices/task.hpp"
#include "engine/problems/risk_problem.hpp"
#include "optmc/ranks.hpp"
#include "optmc/result.hpp"

namespace optmc {

struct RankedScenario {
    double loss;  // in simulated units
    std::uint64_t number;
};

// The second pass's totals over some chunks. They add exactly, in any order.
struct Attribution {
    std::uint64_t chunks = 0;
    std::uint64_t worst_wanted = 0;
    std::vector<RankedScenario> worst;  // the largest loss first; in a tie, the earliest scenario
    std::vector<std::int64_t> counts;   // the number of scenarios in each zone (see Cuts)
    // Each contract's total loss in each zone is 2^32 high + low share steps.
    std::vector<std::int64_t> high;
    std::vector<std::int64_t> low;

    // An attribution of no chunks, sized for this problem and these cuts.
    static Attribution empty(const RiskProblem& problem, const Cuts& cuts);

    [[nodiscard]] bool has_shape_of(const Attribution& other) const;

    // Adds what a device delivered for the task's chunks.
    void add(const Task& task, const Delivery& delivery);
    void add(const Attribution& other);

    // Collective. Leaves the total of all ranks' on rank 0, for `add` to take.
    void reduce(Ranks& ranks);

    // Returns each contract's mean loss in the tail of one quantile, in the contract's own unit.
    // Ties at the quantile share equally the weight that the scenarios above it leave over.
    [[nodiscard]] std::vector<double> tail_means(const Cuts& cuts, double quantile,
                                                 double tail_scenarios) const;

private:
    void keep_the_worst();
};

Cuts cuts_of(const RiskPlan& plan, const Valuation& valuation);

template <class Archive>
void fields(Archive& archive, RankedScenario& scenario) {
    transfer(archive, scenario.loss, scenario.number);
}

template <class Archive>
void fields(Archive& archive, Attribution& attribution) {
    transfer(archive, attribution.chunks, attribution.worst_wanted, attribution.worst,
             attribution.counts, attribution.high, attribution.low);
}

}  // namespace optmc
