// Andersen and Broadie's (2004) dual bound: how much more than the policy the best one can win.
//
// On each outer path, inner paths find the value of waiting at every decision at which it is a
// candidate. Those values make a martingale, and the gap is the most that foresight wins beyond it.
#pragma once

#include <cstdint>
#include <span>

#include "pricing/trades/prepare.hpp"

namespace optmc {

struct DualPrograms {
    PathProgram outer;
    PathProgram inner;
};

// The trade must have a policy.
DualPrograms dual_programs(const PreparedTrade& trade);

// For each of the price's paths, unless that would leave too few outer ones.
inline constexpr int inner_paths_a_path = 8;

struct DualSizes {
    std::uint64_t outer = 0;
    int inner = 0;  // at each decision; a multiple of 256
};

// For a price from so many paths.
DualSizes dual_sizes(std::uint64_t paths, int decisions);

// One of an outer path's candidate decisions. Both values are whole outcomes.
struct DualStep {
    double if_taken = 0;
    double if_waiting = 0;
    bool is_taken = false;  // by the policy
};

// `side` is as in Offer. The steps are in order, and the gap is never negative.
double duality_gap(std::span<const DualStep> steps, double side);

}  // namespace optmc
