// Tests that what a device delivered can be true. Each returns what is wrong, or nothing.
#pragma once

#include <string>

#include "engine/devices/task.hpp"

namespace optmc {

// Every path is accounted for, and every statistic is finite and in order.
std::string check_tallies(const Task& task, const Tallies& tallies);

// The same, and every chunk was done once.
std::string check_accounts(const Task& task, const Delivery& delivery);

// `exact` asks for the same bits; otherwise the payoff's sums agree to single precision.
std::string check_witness(const Task& task, const Witness& witness, const ChunkTotals& delivered,
                          const ChunkTotals& recomputed, bool exact);
std::string check_everything(const Task& task, Tallies& delivered, Tallies& recomputed, bool exact);

}  // namespace optmc
