// Revalues a book today, in full, under each of some sets of shocks.
#pragma once

#include <span>

#include "engine/risk/revaluer.hpp"
#include "optmc/stress.hpp"

namespace optmc {

// Collective. Throws InputError, or RunError if it is stopped. It leaves RunInfo to the caller.
StressResult run_stress(std::span<const BookEntry> book, const StressRequest& request,
                        const Settings& settings, Revaluer& revaluer);

}  // namespace optmc
