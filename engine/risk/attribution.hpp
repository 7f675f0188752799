// The second pass over a book's scenarios. Its quantiles being known, this finds what each contract
// loses beyond them, and the worst scenarios, and hands every loss to whoever asked for it.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "engine/devices/task.hpp"
#include "engine/problems/risk_problem.hpp"
#include "optmc/result.hpp"

namespace optmc {

struct RankedScenario {
    double loss;  // simulated
    std::uint64_t number;
};

// Of some chunks. Adding findings is exact, in any order.
struct Attribution {
    std::uint64_t chunks = 0;
    std::uint64_t worst_wanted = 0;
    std::vector<RankedScenario> worst;  // the worst first; of equals, the earliest
    std::vector<std::int64_t> counts;   // of the scenarios in each zone (see Cuts)
    // Each contract's loss in each zone, in share steps: 2^32 high + low.
    std::vector<std::int64_t> high;
    std::vector<std::int64_t> low;

    // None yet.
    static Attribution empty(const RiskProblem& problem, const Cuts& cuts);

    [[nodiscard]] bool has_shape_of(const Attribution& other) const;

    // What a device delivered for some chunks.
    void add(const Task& task, const Delivery& delivery);
    void add(const Attribution& other);

    // One contract's mean loss in a level's tail, in its own unit. Ties at the quantile share
    // equally in the weight that the scenarios above it leave.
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
