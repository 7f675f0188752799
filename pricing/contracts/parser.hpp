// Parses a contract's declarations, blocks and statements.
#pragma once

#include "pricing/contracts/script.hpp"

namespace optmc::contracts {

// Its symbols are the built-in names and the declared ones. No name is looked up yet.
Script parse(Source source);

}  // namespace optmc::contracts
