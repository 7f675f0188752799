// A small histogram in text.
#pragma once

#include <string>
#include <vector>

namespace optmc::apps {

// Returns at most seven lines, for bins with round edges. The outer bins include the far tails.
// The text is empty if the values are nearly all equal.
std::string histogram(std::vector<double> values);

}  // namespace optmc::apps
