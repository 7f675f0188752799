// This rank's place among the ranks on its machine.
#pragma once

#include <cstddef>
#include <vector>

#include "optmc/ranks.hpp"

namespace optmc {

struct NodeShare {
    unsigned threads = 1;      // its part of the cores that it is granted
    unsigned idle_cores = 0;   // that the launcher had and bound no rank to
    std::size_t gpu_rank = 0;  // among the ranks here that see the same GPUs
    std::size_t gpu_ranks = 1;

    // Its own of these devices: every gpu_ranks-th, or a share of one when they are too few.
    [[nodiscard]] std::vector<int> own_gpus(const std::vector<int>& devices) const;
};

// Collective.
NodeShare survey_node(Ranks& ranks);

}  // namespace optmc
