// How a book's second pass sorts scenarios into the tails, and adds up each contract's loss there.
#pragma once

#include <array>
#include <cstdint>

#include "optmc/settings.hpp"
#include "rng/lanes/lanes.hpp"

namespace optmc {

// A contract's losses are added in whole steps of this size, so that their order cannot matter.
inline constexpr double share_step = 0x1p-42;
// The most scenarios to attribute at once, so that a sum of share steps fits in 64 bits.
inline constexpr std::uint64_t most_scenarios_shared = 1 << 18;

OPTMC_KERNEL std::int64_t in_share_steps(double loss) {
    constexpr double rounder = 0x1.8p52 * share_step;
    return reinterpret<std::int64_t>(loss + rounder) - reinterpret<std::int64_t>(rounder);
}

// The loss quantiles, which cut the tails into zones. Zone 2i holds the losses equal to quantile i,
// and zone 2i + 1 those between it and the next.
struct Cuts {
    static constexpr int most_zones = 2 * max_confidence_levels;

    std::array<double, max_confidence_levels> losses{};  // in rising order
    int count = 0;

    [[nodiscard]] OPTMC_KERNEL int zones() const { return 2 * count; }

    // Returns -1 for a loss below every quantile.
    [[nodiscard]] OPTMC_KERNEL int zone_of(double loss) const {
        int zone = -1;
        for (int i = 0; i < count; ++i)
            zone += (loss >= losses[i] ? 1 : 0) + (loss > losses[i] ? 1 : 0);
        return zone;
    }
};

}  // namespace optmc
