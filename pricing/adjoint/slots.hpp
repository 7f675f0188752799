// How a reverse pass adds up its adjoints: as integers, whose order cannot matter.
//
// The pass's table is the program's own and then, as many again, a Note for each cell.
#pragma once

#include <cstdint>

#include "rng/lanes/lanes.hpp"

namespace optmc::adjoint {

// The sums are kept apart for so many batches of paths, whose spread gives the standard errors.
inline constexpr int batches = 32;

inline constexpr int most_nodes = 128;  // of a lookup whose nodes have slots
inline constexpr int term_bits = 48;    // with the sign

struct Note {
    std::int32_t slot = -1;  // the first; if it is negative, nothing is added
    std::uint32_t scale_bits =
        0;  // the high word of a power of two, by which each term is multiplied

    [[nodiscard]] OPTMC_KERNEL double scale() const {
        return reinterpret<double>(std::uint64_t{scale_bits} << 32);
    }
};

// The integer nearest to a * b, in two's complement. Unless it is `too_large`, it is exact.
OPTMC_KERNEL std::uint64_t rounded_product(double a, double b) {
    constexpr double large = 0x1.8p52;
    return reinterpret<std::uint64_t>(fma(a, b, large)) - reinterpret<std::uint64_t>(large);
}

// Not 0 if the term has more than `term_bits`, or was not a number.
OPTMC_KERNEL std::uint64_t too_large(std::uint64_t term) {
    return (term + (std::uint64_t{1} << (term_bits - 1))) >> term_bits;
}

// A lookup at x reads the node `below`, and a share of the way to the next.
struct Between {
    int below;
    double share;
};

OPTMC_KERNEL Between nodes_around(double x, int nodes) {
    const double inside = min(max(x, 1.0), static_cast<double>(nodes));
    const int above = min(static_cast<int>(inside), nodes - 1);
    return {above - 1, inside - above};
}

struct NodeTerms {
    std::uint64_t below;
    std::uint64_t above;
};

// They add up to the adjoint's own term.
OPTMC_KERNEL NodeTerms node_terms(double adjoint, double share, double scale) {
    const std::uint64_t above = rounded_product(adjoint, share * scale);
    return {rounded_product(adjoint, scale) - above, above};
}

}  // namespace optmc::adjoint
