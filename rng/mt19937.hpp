// The recurrence and tempering of the Mersenne Twister MT19937 (Matsumoto and Nishimura, 1998).
#pragma once

#include "rng/lanes/lanes.hpp"

namespace optmc::mt19937 {

inline constexpr int state_words = 624;
inline constexpr int middle = 397;

// x[n + 624] from x[n], x[n + 1] and x[n + 397]. The nearest input is 227 words back, so that many
// can be made at once. Word is one or more lanes of 32-bit integers.
template <class Word>
OPTMC_KERNEL Word twist(const Word& oldest, const Word& next, const Word& middle_word) {
    const Word joined = blend_bits(0x80000000U, oldest, next);
    return middle_word ^ (joined >> 1) ^ where_odd(next, 0x9908b0dfU);
}

template <class Word>
OPTMC_KERNEL Word temper(const Word& x) {
    Word y = x ^ (x >> 11);
    y = y ^ ((y << 7) & 0x9d2c5680U);
    y = y ^ ((y << 15) & 0xefc60000U);
    return y ^ (y >> 18);
}

}  // namespace optmc::mt19937
