// Looks up a script's names, and refuses every mistake that shows without its terms.
#pragma once

#include "pricing/contracts/script.hpp"

namespace optmc::contracts {

// Adds a symbol for each name of a block, and for each field that is used without a declaration.
void check(Script& script);

}  // namespace optmc::contracts
