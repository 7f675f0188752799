// Holds a smile's least squares to a positive density, and to a variance that grows with time.
#pragma once

#include <vector>

#include "pricing/smile/smoothing.hpp"

namespace optmc::smile {

// How far from arbitrage a smile is kept. The result has at least half of each.
struct Margins {
    double density;  // the least density factor g
    double growth;   // the least growth of the total variance since the earlier expiry
};

struct SmileProblem {
    const Knots& knots;
    const Coefficients& earlier;  // free of arbitrage, or 0
    double growth;                // as in Smoother
    Margins margins;
    std::vector<Term> terms;
    std::vector<Term> floors;  // these count only while they are below their targets
};

// Minimises the terms, from `start`. The result is free of arbitrage at its expiry, at the times
// since the earlier one, and if any constant is added to it.
Coefficients arbitrage_free(const SmileProblem& problem, Coefficients start);

}  // namespace optmc::smile
