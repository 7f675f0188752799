// Finds what each value of a checked script may change with, and where a path can fail.
#pragma once

#include "pricing/contracts/script.hpp"

namespace optmc::contracts {

// Sets every stage, range, site and tally. It refuses an index that differs from path to path.
// `of_initial` is the stage of that name.
void analyse(Script& script, Stage of_initial);

}  // namespace optmc::contracts
