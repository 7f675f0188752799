// This rank's share of the cores and GPUs of its machine, which other ranks may also use.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "optmc/ranks.hpp"

namespace optmc {

struct NodeShare {
    unsigned threads = 1;      // this rank's part of the cores that it may run on
    unsigned idle_cores = 0;   // cores that the launcher had, but bound no rank to
    std::size_t gpu_rank = 0;  // this rank's index among the local ranks that see the same GPUs
    std::size_t gpu_ranks = 1;

    // Collective. Finds the local ranks that have the same GPUs. It goes by UUID, because under
    // cgroups each task numbers its own cards from 0.
    void share_gpus(Ranks& ranks, const std::vector<std::string>& uuids);

    // Returns this rank's devices: every gpu_ranks-th one, or a shared one if there are too few.
    [[nodiscard]] std::vector<int> own_gpus(const std::vector<int>& devices) const;
};

// Collective.
NodeShare survey_node(Ranks& ranks);

}  // namespace optmc
