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

// Adding this rounds a number to an integer, which its low bits then hold.
inline constexpr double rounder = 0x1.8p52 + 0x1p47;
static_assert(term_bits == 48);

// That integer, in two's complement.
OPTMC_KERNEL std::uint64_t term_in(double rounded) {
    return reinterpret<std::uint64_t>(rounded) - reinterpret<std::uint64_t>(double{rounder});
}

// Bits for `is_too_large`. Those of several terms may be joined by OR.
OPTMC_KERNEL std::uint64_t excess_in(double rounded) {
    return reinterpret<std::uint64_t>(rounded) ^ reinterpret<std::uint64_t>(double{rounder});
}

// Whether a term had more than `term_bits`, or was not a number.
OPTMC_KERNEL bool is_too_large(std::uint64_t excess) {
    return excess >> term_bits != 0;
}

// A lookup at x reads the node `below`, and a share of the way to the next.
struct Between {
    int below;
    double share;
};

// Beyond its nodes a lookup is flat.
template <Lanes Real>
OPTMC_KERNEL Real among_nodes(const Real& x, int nodes) {
    return min(max(x, Real{1}), all<Real>(nodes));
}

OPTMC_KERNEL Between nodes_around(double inside, int nodes) {
    const int above = min(static_cast<int>(inside), nodes - 1);
    return {above - 1, inside - above};
}

// The term of an adjoint that a lookup shares between two nodes, and the upper node's part of it.
struct NodeTerms {
    double whole;
    double upper;
};

OPTMC_KERNEL NodeTerms node_terms(double adjoint, double share, double scale) {
    return {fma(adjoint, scale, rounder), fma(adjoint, share * scale, rounder)};
}

}  // namespace optmc::adjoint
