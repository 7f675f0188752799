// Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011), laid out as cuRAND lays it out.
#pragma once

#include <cstdint>

#include "rng/lanes/lanes.hpp"

namespace optmc {

// Words 4 block to 4 block + 3 of what curand_init(seed, subsequence, 0) starts, as two 64-bit
// values with the earlier word in the low half. Wide is one or more lanes of 64-bit integers.
template <class Wide>
OPTMC_KERNEL Pair<Wide> philox(std::uint64_t seed, std::uint64_t subsequence, const Wide& block) {
    // Only the low half of each of these counts; the high half is left as it falls.
    Wide a = block;
    Wide b = block >> 32;
    Wide c{subsequence};
    Wide d{subsequence >> 32};
#pragma GCC unroll 10
    for (std::uint64_t round = 0; round < 10; ++round) {
        const Wide first = multiply_low_words(a, Wide{0xd2511f53U});
        const Wide second = multiply_low_words(c, Wide{0xcd9e8d57U});
        a = (second >> 32) ^ b ^ (seed + round * 0x9e3779b9U);
        b = second;
        c = (first >> 32) ^ d ^ ((seed >> 32) + round * 0xbb67ae85U);
        d = first;
    }
    return {(a & 0xffffffffU) | (b << 32), (c & 0xffffffffU) | (d << 32)};
}

}  // namespace optmc
