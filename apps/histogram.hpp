// A small histogram in text.
#pragma once

#include <string>
#include <vector>

namespace optmc::apps {

// At most seven lines, with round edges; the outer bins take in the far tails. Empty if the values
// are all but equal.
std::string histogram(std::vector<double> values);

}  // namespace optmc::apps
