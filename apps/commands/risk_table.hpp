// The table that `optmc risk` shows.
#pragma once

#include <string>

#include "io/output/risk_outcome.hpp"

namespace optmc::apps {

// About one screen, however large the book: the main contributions, and the rest as one.
std::string risk_table(const io::RiskOutcome& outcome);

}  // namespace optmc::apps
