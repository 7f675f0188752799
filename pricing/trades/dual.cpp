#include "pricing/trades/dual.hpp"

#include <algorithm>
#include <bit>

namespace optmc {

DualPrograms dual_programs(const PreparedTrade& trade) {
    const auto program_for = [&](Purpose purpose) {
        const TradePlan plan{
            .unit = trade.plan.unit, .purpose = purpose, .policy = trade.plan.policy};
        return path_program(record_trade(trade.resolved, plan));
    };
    return {program_for(Purpose::outer), program_for(Purpose::inner)};
}

// The inner paths' noise raises the bound as 1 over their number, so that falls with the price's
// error.
DualSizes dual_sizes(std::uint64_t paths, int decisions) {
    const auto root = static_cast<std::uint64_t>(sqrt(static_cast<double>(paths)));
    const std::uint64_t inner = std::clamp<std::uint64_t>(std::bit_floor(root / 2), 256, 16'384);
    return {.outer = std::clamp<std::uint64_t>(inner_paths_a_path * paths / inner / decisions, 128,
                                               1 << 20),
            .inner = static_cast<int>(inner)};
}

// The martingale is the policy's value, plus all that its earlier exercises won over waiting.
double duality_gap(std::span<const DualStep> steps, double side) {
    double won = 0;
    double gap = 0;
    for (const DualStep& step : steps) {
        const double advantage = side * (step.if_taken - step.if_waiting);
        gap = std::max(gap, (step.is_taken ? 0 : advantage) - won);
        if (step.is_taken) won += advantage;
    }
    return std::max(gap, -won);
}

}  // namespace optmc
