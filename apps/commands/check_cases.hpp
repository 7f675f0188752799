// The jobs with known answers that `optmc check` runs.
#pragma once

#include <string>
#include <vector>

#include "optmc/engine.hpp"

namespace optmc::apps {

// Runs them all on the hardware that `hardware` names, and says what was wrong, if anything.
std::vector<std::string> find_faults(Engine& engine, const Settings& hardware);

// "7 digests and 6 closed forms".
std::string known_answers();

}  // namespace optmc::apps
