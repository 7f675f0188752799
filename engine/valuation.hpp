// From what was tallied to the figures that users see.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "engine/job.hpp"
#include "engine/stats/tail.hpp"
#include "engine/task.hpp"
#include "optmc/result.hpp"
#include "pricing/prepare.hpp"

namespace optmc {

// Of one channel, in simulated units.
struct Sample {
    std::uint64_t paths = 0;
    double mean = 0;
    double variance = 0;  // 0 for one path

    // The standard error of `scale` times the mean; none for one path.
    [[nodiscard]] std::optional<double> error(double scale) const;

    // About how many paths carry the mean of a payoff: (sum x)^2 / sum x^2.
    [[nodiscard]] double effective_paths() const;
};

// One position's row in some tallies.
struct Evidence {
    const Position& position;
    const Prepared& prepared;
    const Subject& subject;
    const Tallies& tallies;
    std::size_t row;

    [[nodiscard]] Sample sample(std::size_t channel) const;
};

// These leave `complete` to the caller.
Valuation simulated_valuation(const Job& job, const Evidence& evidence,
                              std::span<const TailAnswer> tails);
Valuation certain_valuation(const Job& job, const Position& position, std::uint64_t paths);

}  // namespace optmc
