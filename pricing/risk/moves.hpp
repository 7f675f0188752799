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
        std::size_t name;  // its index among the names given
        double deviation;  // the rough standard deviation of its move
        double highest;    // a move exceeds this at most once in 1e15
    };

    std::vector<Underlying> underlyings;  // in the order in which they are simulated
    int normals = 0;                      // per scenario; 0 when replaying a history
    std::vector<Band> bands;              // these three are as in RiskView
    std::vector<double> weights;
    std::vector<double> history;
    std::uint64_t scenarios = 0;  // set only when replaying a history
};

// Both build the moves of the named underlyings, whose names must be sorted, and throw InputError.
Moves moves_from(const Factors& factors, const std::vector<std::string>& names,
                 std::uint32_t horizon_days);
Moves moves_from(const History& history, const std::vector<std::string>& names,
                 std::uint32_t horizon_days);

// Returns the index in `given` of each of `wanted`. Throws InputError for `field` if one is
// missing, or if `given` repeats a name or has too many.
std::vector<std::size_t> places_of(const std::vector<std::string>& wanted,
                                   const std::vector<std::string>& given, const char* field);

}  // namespace optmc
