// Logarithms that give the same bits everywhere.
#pragma once

#include <numbers>

#include "rng/math/gpu.hpp"
#include "rng/math/polynomial.hpp"

namespace optmc {

// -2 ln(x 2^Exponent) for a positive normal x, within 4 ulp. On a GPU, x has at most 48
// significant bits (see gpu::divide).
template <int Exponent = 0, Lanes Real>
OPTMC_KERNEL Real minus_two_log(const Real& x) {
    using F = Format<Real>;
    using Word = typename F::Word;
    constexpr Word one = Word{F::bias} << F::fraction_bits;
    constexpr auto root_half = static_cast<Word>(is_double<Real> ? 0x3fe6a09e00000000 : 0x3f3504f3);

    // x = 2^power m, with m between the square roots of 1/2 and 2.
    const BitsOf<Real> bits = reinterpret<BitsOf<Real>>(x) + (one - root_half);
    const Real m = reinterpret<Real>((bits & F::fraction_mask) + root_half);
    const Real power = reinterpret<Real>((bits >> F::fraction_bits) | F::whole_bits) -
                       (F::whole + F::bias - Exponent);

    const Real numerator = fma(m, Real{-2}, Real{2});
#ifdef __CUDA_ARCH__
    const Real s = gpu::divide(numerator, m + 1);
#else
    const Real s = numerator / (m + 1);
#endif
    return fma(power, all<Real>(-2 * std::numbers::ln2),
               s * polynomial(s * s, coefficients<Real>().log));
}

// For the constants that the host prepares; within 5 ulp.
OPTMC_KERNEL double log2(double x) {
    return minus_two_log(x) * (-std::numbers::log2e / 2);
}

}  // namespace optmc
