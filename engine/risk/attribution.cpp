#include "engine/risk/attribution.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "engine/run/exchange.hpp"
#include "optmc/errors.hpp"

namespace optmc {

Cuts cuts_of(const RiskPlan& plan, const Valuation& valuation) {
    std::vector<double> quantiles;
    for (const Tail& tail : valuation.tails) quantiles.push_back(tail.var / plan.unit);
    std::ranges::sort(quantiles);
    Cuts cuts;
    for (const double quantile : quantiles) {
        if (cuts.count == 0 || quantile > cuts.losses[cuts.count - 1])
            cuts.losses[cuts.count++] = quantile;
    }
    return cuts;
}

Attribution Attribution::empty(const RiskProblem& problem, const Cuts& cuts) {
    const std::vector<std::int64_t> sums(std::size_t{problem.plan().view().contract_count} *
                                         cuts.zones());
    return {.worst_wanted = problem.request().worst,
            .worst = {},
            .counts = std::vector<std::int64_t>(cuts.zones()),
            .high = sums,
            .low = sums};
}

bool Attribution::has_shape_of(const Attribution& other) const {
    return counts.size() == other.counts.size() && high.size() == other.high.size() &&
           low.size() == other.low.size();
}

void Attribution::keep_the_worst() {
    std::ranges::sort(worst, {}, [](const RankedScenario& one) {
        return std::pair{-one.loss, one.number};
    });
    if (worst.size() > worst_wanted) worst.resize(worst_wanted);
}

void Attribution::add(const Task& task, const Delivery& delivery) {
    chunks += task.chunks.size();
    for (std::size_t zone = 0; zone < counts.size(); ++zone)
        counts[zone] += delivery.shares.counts[zone];
    for (std::size_t i = 0; i < low.size(); ++i) {
        const std::int64_t sum = low[i] + (delivery.shares.sums[i] & 0xffffffff);
        high[i] += (delivery.shares.sums[i] >> 32) + (sum >> 32);
        low[i] = sum & 0xffffffff;
    }
    if (worst_wanted == 0) return;

    // The earlier scenario wins a tie, so a new one must lose strictly more than the last one kept.
    const auto bar = [&] { return worst.size() < worst_wanted ? -infinity : worst.back().loss; };
    const std::uint64_t first = task.layout.paths_before(task.chunks.first);
    const std::vector<double>& losses = delivery.shares.losses;
    double least = bar();
    for (std::size_t i = 0; i < losses.size(); ++i) {
        if (losses[i] <= least) continue;
        worst.push_back({.loss = losses[i], .number = first + i});
        if (worst.size() < 2 * worst_wanted) continue;
        keep_the_worst();
        least = bar();
    }
    keep_the_worst();
}

void Attribution::reduce(Ranks& ranks) {
    if (ranks.size() == 1) return;
    auto all_chunks = static_cast<std::int64_t>(chunks);
    ranks.reduce_sum({&all_chunks, 1});
    chunks = static_cast<std::uint64_t>(all_chunks);
    for (std::vector<std::int64_t>* sums : {&counts, &high, &low}) ranks.reduce_sum(*sums);
    for (const std::vector<RankedScenario>& some : gather(ranks, std::exchange(worst, {})))
        worst.insert(worst.end(), some.begin(), some.end());
}

void Attribution::add(const Attribution& other) {
    chunks += other.chunks;
    for (std::size_t zone = 0; zone < counts.size(); ++zone) counts[zone] += other.counts[zone];
    for (std::size_t i = 0; i < low.size(); ++i) {
        const std::int64_t sum = low[i] + other.low[i];
        high[i] += other.high[i] + (sum >> 32);
        low[i] = sum & 0xffffffff;
    }
    worst.insert(worst.end(), other.worst.begin(), other.worst.end());
    keep_the_worst();
}

std::vector<double> Attribution::tail_means(const Cuts& cuts, double quantile,
                                            double tail_scenarios) const {
    const auto zones = static_cast<std::size_t>(cuts.zones());
    const int tie = cuts.zone_of(quantile);
    const auto ties = static_cast<double>(counts[tie]);
    const auto above = static_cast<double>(
        std::accumulate(counts.begin() + tie + 1, counts.end(), std::int64_t{0}));
    const double slack = 1e-9 * tail_scenarios;
    if (ties == 0 || above > tail_scenarios + slack || above + ties < tail_scenarios - slack) {
        throw RunError("self-check failed: the scenarios gave other losses in the second pass");
    }

    const double tie_weight = (tail_scenarios - above) / ties;
    std::vector<double> means(low.size() / zones);
    for (std::size_t contract = 0; contract < means.size(); ++contract) {
        double steps = 0;
        for (std::size_t zone = tie; zone < zones; ++zone) {
            const std::size_t i = contract * zones + zone;
            const double sum = static_cast<double>(high[i]) * 0x1p32 + static_cast<double>(low[i]);
            steps += zone == static_cast<std::size_t>(tie) ? tie_weight * sum : sum;
        }
        means[contract] = steps * share_step / tail_scenarios;
    }
    return means;
}

}  // namespace optmc
