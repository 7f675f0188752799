// The prices on the paths that `price` walks, for a caller who works out a payoff itself.
#pragma once

#include <vector>

#include "commands/request.hpp"
#include "optmc/trade.hpp"

namespace optmc::bindings {

std::vector<io::Field> path_fields();

struct WalkedPaths {
    Paths paths;
    bool by_underlying = false;  // whether the request has `underlyings`, if only one
};

// Runs on this rank's CPU. Throws InputError.
WalkedPaths walk_paths(const commands::Request& request, io::Diagnostics& diagnostics);

}  // namespace optmc::bindings
