// The results of implied and calibrate as the terminal shows them.
#pragma once

#include <string>

#include "commands/calibrate.hpp"
#include "commands/implied.hpp"

namespace optmc::apps {

std::string implied_screen(const commands::ImpliedJob& job);
std::string calibration_screen(const commands::CalibrateJob& job);

}  // namespace optmc::apps
