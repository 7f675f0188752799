// How a reverse pass adds up its adjoints: as integers, whose order cannot matter.
//
// The pass's table is the program's own and then, as many again, a Note for each cell.
#pragma once

#include <cstdint>

#include "rng/lanes/lanes.hpp"

namespace optmc::adjoint {

// The sums are kept apart for so many batches of paths, whose spread gives the standard errors.
inline constexpr int batches = 32;

// Half of them have bands (jumps.hpp) half as wide, which shows what the width does to a figure.
// Two neighbours may share antithetic pairs.
OPTMC_KERNEL int narrowing_of(int batch) {
    return 1 + batch / 2 % 2;
}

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

// The share keeps the high word of its bits, as x has on the tape. Only a GPU can convert any x to
// an integer, so a CPU must first bring it among the nodes.
OPTMC_KERNEL Between nodes_around(double x, int nodes) {
    constexpr std::int32_t one = 0x3ff0'0000;
    const int above = min(max(static_cast<int>(x), 1), nodes - 1);
    const auto bits = static_cast<std::int32_t>(reinterpret<std::uint64_t>(x - above) >> 32);
    const auto share = static_cast<std::uint64_t>(min(max(bits, 0), std::int32_t{one}));
    return {above - 1, reinterpret<double>(share << 32)};
}

// The term of an adjoint that a lookup shares between two nodes, and the upper node's part of it.
struct NodeTerms {
    double whole;
    double upper;
};

OPTMC_KERNEL NodeTerms node_terms(double adjoint, double share, double scale) {
    const double term = adjoint * scale;
    return {term + rounder, fma(term, share, rounder)};
}

}  // namespace optmc::adjoint
