// The jobs with known answers that `optmc check` runs.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "optmc/result.hpp"
#include "optmc/trade.hpp"

namespace optmc::apps {

using Pricer = std::function<Result(const Trade&, const MarketData&, const Settings&)>;

// Runs every job on the hardware that `hardware` names, and returns what was wrong, if anything.
std::vector<std::string> find_faults(const Pricer& price, const Settings& hardware);

// "7 digests and 8 closed forms".
std::string known_answers();

}  // namespace optmc::apps
