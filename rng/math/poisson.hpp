// Poisson counts from uniform draws, by inversion.
#pragma once

#include "rng/lanes/lanes.hpp"

namespace optmc {

// The count is n or more where u < P(N >= n). `chance_of_none` is exp(-mean).
template <Lanes Real>
OPTMC_KERNEL Real poisson_count(const Real& u, double mean, double chance_of_none) {
    Real count{0};
    double exactly = chance_of_none;
    double at_least = 1 - chance_of_none;
    if (!any(all<Real>(at_least) > u)) return count;
    const int most = static_cast<int>(mean + 9 * sqrt(mean)) + 12;  // no draw can reach more
    for (int n = 1; n <= most && any(all<Real>(at_least) > u); ++n) {
        count = count + select(all<Real>(at_least) > u, Real{1}, Real{0});
        exactly *= mean / n;
        at_least -= exactly;
    }
    return count;
}

}  // namespace optmc
