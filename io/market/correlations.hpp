// A file of correlations: the matrix of a file of factors, without the vols.
#pragma once

#include "io/market/market.hpp"

namespace optmc::io {

// Adds the matrix to the market, with its names spelt as the market file spells them. Throws
// InputError at the first fault. The engine checks that the matrix is positive semidefinite.
void add_correlations(const Table& table, StatedConventions stated, Market& market,
                      Diagnostics& diagnostics);
void add_correlations(Source source, StatedConventions stated, Market& market,
                      Diagnostics& diagnostics);

}  // namespace optmc::io
