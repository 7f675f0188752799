// Turns a resolved trade into the program and the constants of its simulation.
#pragma once

#include <functional>
#include <vector>

#include "pricing/program/simplify.hpp"
#include "pricing/trades/walk.hpp"

namespace optmc {

struct PreparedTrade {
    ResolvedTrade resolved;
    TradePlan plan{};
    std::vector<Estimator> further{};  // in the order of TradeBumps
    bool grows = false;          // whether it is known to pay without bound as the prices rise
    bool awaits_greeks = false;  // from a reverse pass
};

// Returns a program's outcomes on a few paths, which are the same in every job.
using Probe = std::function<std::vector<double>(const PathProgram& path)>;

// The arguments must outlive it.
OutcomesAtExtremes outcomes_at_extremes(const ResolvedTrade& trade, const ProgramSource& source,
                                        const Probe& probe);

// The power of two in which outcomes of up to this size are simulated.
double unit_for(double size);

// Whether its Greeks are wanted, and come from a reverse pass in place of bumped walks.
bool takes_greeks_in_reverse(const ResolvedTrade& trade, Estimation estimation);

// Throws InputError if the trade is too large for its Greeks, or for single precision.
Shape shape_of(const ResolvedTrade& trade, Estimation estimation);

// No formula tells the size of a contract's outcome, so `probe` finds it out.
Prepared prepare(ResolvedTrade trade, Estimation estimation, const ProgramSource& source,
                 const Probe& probe, const Training& training);

}  // namespace optmc
