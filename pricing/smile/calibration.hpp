// Heston's parameters from a surface's quotes, by least squares in vol.
#pragma once

#include <vector>

#include "pricing/smile/surface.hpp"

namespace optmc {

struct HestonFit {
    double v0, kappa, theta, xi, rho;
    double rms_error, max_error;      // in vol, as fractions
    std::vector<FittedQuote> quotes;  // those that could be used, each with the model's vol
    bool converged;
};

// Cash dividends are escrowed to each expiry. It leaves out the quotes that have expired, and those
// worth under 1e-10 of the forward, which Heston's formula cannot resolve. Throws InputError if
// none is left.
HestonFit calibrate_heston(const VolSurface& surface, const Forwards& forwards);

}  // namespace optmc
