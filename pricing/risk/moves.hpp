// How a book's underlyings move to the horizon, in logarithms to base 2.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "optmc/risk.hpp"
#include "pricing/risk/revalue.hpp"

namespace optmc {

struct Moves {
    struct Underlying {
        std::size_t name;  // its place among the names given
        double deviation;  // roughly, of its move
        double highest;    // no move is above this, but once in 1e15
    };

    std::vector<Underlying> underlyings;  // in the order in which they are simulated
    int normals = 0;                      // a scenario; 0 for a history
    std::vector<Band> bands;              // these three as in RiskView
    std::vector<double> weights;
    std::vector<double> history;
    std::uint64_t scenarios = 0;  // of a history
};

// For the underlyings with these names, which are in order. Both throw InputError.
Moves moves_from(const Factors& factors, const std::vector<std::string>& names,
                 std::uint32_t horizon_days);
Moves moves_from(const History& history, const std::vector<std::string>& names,
                 std::uint32_t horizon_days);

// The place of each of `wanted` among `given`. Throws InputError for `field` if one is not there,
// or if `given` repeats a name or has too many.
std::vector<std::size_t> places_of(const std::vector<std::string>& wanted,
                                   const std::vector<std::string>& given, const char* field);

}  // namespace optmc
