// Checks of a device's results. Each returns what is wrong, or an empty string.
#pragma once

#include <string>

#include "engine/devices/task.hpp"

namespace optmc {

// Checks that every path was counted, and that the statistics are finite and consistent.
std::string check_tallies(const Task& task, const Tallies& tallies);

// Runs check_tallies, and checks that every chunk was done exactly once.
std::string check_accounts(const Task& task, const Delivery& delivery);

// These two compare a device's results with the CPU's. `exact` demands the same bits; otherwise the
// payoff's sums must agree to single precision.
std::string check_witness(const Task& task, const Witness& witness, const ChunkTotals& delivered,
                          const ChunkTotals& recomputed, bool exact);
std::string check_everything(const Task& task, Tallies& delivered, Tallies& recomputed, bool exact);

}  // namespace optmc
