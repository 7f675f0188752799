// When a run with a target error stops. It depends on the job alone, never on the hardware.
#pragma once

#include <cstdint>

#include "engine/devices/layout.hpp"
#include "engine/results/valuation.hpp"
#include "engine/results/warnings.hpp"

namespace optmc {

// Returns the next chunk count at which the error is tested: 16,384 paths, then 5% apart.
inline std::uint64_t next_milestone(const Layout& layout, std::uint64_t chunks) {
    std::uint64_t milestone = (max_chunk_paths + layout.chunk_paths() - 1) / layout.chunk_paths();
    while (milestone <= chunks) milestone += max<std::uint64_t>(1, milestone / 20);
    return min(milestone, layout.chunks());
}

enum class Verdict { go_on, reached, capped, hopeless };

// Without a cap on its paths, a run whose error is not yet credible gives up after this many.
inline constexpr std::uint64_t patience = std::uint64_t{1} << 32;

// What must happen before the error can be believed, in words that complete "waiting for ...".
// Returns null if it can be.
inline const char* awaited(const Evidence& evidence, double std_error) {
    const std::uint64_t paths = evidence.sample(0).paths;
    if (!reaches_variance(evidence.prepared, paths)) return "paths that show the variance";
    if (evidence.job.includes(Correction::rare_paths) &&
        unseen_jumps(evidence.prepared, paths, std_error)) {
        return "enough jumps";
    }
    if (evidence.effective_paths() >= least_effective_paths) return nullptr;
    if (evidence.prepared.trade) return "enough paths whose outcomes differ";
    return evidence.prepared.is_binary ? "paths on both sides of the strike"
                                       : "enough paths that pay";
}

// Decides whether to stop. An untrustworthy error may be small by accident, and is ignored.
inline Verdict judge_error(const Evidence& evidence) {
    const Job& job = evidence.job;
    const Sample payoff = evidence.sample(0);
    const double std_error = evidence.price().std_error.value_or(infinity);
    const bool small = std_error <= job.settings.target_error;
    const bool credible = awaited(evidence, std_error) == nullptr;
    if (small && credible) return Verdict::reached;
    if (payoff.paths == job.paths) return Verdict::capped;
    const bool gives_up = !credible && !job.settings.paths && payoff.paths >= patience;
    return gives_up ? Verdict::hopeless : Verdict::go_on;
}

}  // namespace optmc
