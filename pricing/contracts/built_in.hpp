// The built-in contracts by name. Some serve a payoff's variant, and so have no Payoff of their
// own.
#pragma once

#include <string_view>

#include "optmc/contract.hpp"

namespace optmc {

// The name is that of a file in built_in/.
const Contract& built_in_named(std::string_view name);

}  // namespace optmc
