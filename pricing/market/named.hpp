// Finds underlyings by name, and checks a correlation matrix as a user gives it.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "pricing/market/correlation.hpp"

namespace optmc {

// Returns the index in `given` of each of `wanted`. Throws InputError for `field` if one is
// missing, or if `given` repeats a name or has too many.
std::vector<std::size_t> places_of(const std::vector<std::string>& wanted,
                                   const std::vector<std::string>& given, const char* field);

// Both functions throw InputError for `field`.
struct NamedMatrix {
    const std::vector<std::string>& names;
    const std::vector<double>& values;  // row by row
    const char* field;

    // Checks its size, each entry's range, and that it is symmetric.
    void validate_entries() const;

    // Factors the part among some of the names, and so checks that it is possible.
    [[nodiscard]] CholeskyFactor factor_among(const std::vector<std::size_t>& places) const;
};

}  // namespace optmc
