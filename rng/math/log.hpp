// Logarithms that give the same bits everywhere.
#pragma once

#include <numbers>

#include "rng/math/gpu.hpp"
#include "rng/math/polynomial.hpp"

namespace optmc {

// The bits of the square root of 1/2, nearly.
template <Lanes Real>
inline constexpr auto root_half_bits =
    static_cast<typename Format<Real>::Word>(is_double<Real> ? 0x3fe6a09e00000000 : 0x3f3504f3);

// Bits whose exponent is the p below.
template <Lanes Real>
OPTMC_KERNEL BitsOf<Real> raised_to_split(const Real& x) {
    using F = Format<Real>;
    constexpr auto one = typename F::Word{F::bias} << F::fraction_bits;
    return reinterpret<BitsOf<Real>>(x) + (one - root_half_bits<Real>);
}

// m and p of x = m 2^p, with m between the square roots of 1/2 and 2.
template <Lanes Real>
OPTMC_KERNEL Pair<Real> split_power(const Real& x) {
    constexpr auto root_half = root_half_bits<Real>;
#ifdef __CUDA_ARCH__
    const int power = (__double2hiint(x) - static_cast<int>(root_half >> 32)) >> 20;
    return {gpu::scale(x, -power), static_cast<Real>(power)};
#else
    using F = Format<Real>;
    const BitsOf<Real> bits = raised_to_split(x);
    return {reinterpret<Real>((bits & F::fraction_mask) + root_half),
            reinterpret<Real>((bits >> F::fraction_bits) | F::whole_bits) - (F::whole + F::bias)};
#endif
}

// -2 ln(m 2^power), from s = 2 (1 - m) / (1 + m).
template <Lanes Real>
OPTMC_KERNEL Real minus_two_log_from(const Real& s, const Real& power) {
    return fma(power, all<Real>(-2 * std::numbers::ln2),
               s * polynomial(s * s, coefficients<Real>().log));
}

// -2 ln(x) for a positive normal x, within 4 ulp. On a GPU, x has at most 48 significant bits
// (see gpu::divide): this is Box-Muller's, and formulas use ln.
template <Lanes Real>
OPTMC_KERNEL Real minus_two_log(const Real& x) {
    const auto [m, power] = split_power(x);
    const Real numerator = fma(m, Real{-2}, Real{2});
#ifdef __CUDA_ARCH__
    return minus_two_log_from(gpu::divide(numerator, m + 1), power);
#else
    return minus_two_log_from(numerator / (m + 1), power);
#endif
}

// For any positive normal x, within 4 ulp.
template <Lanes Real>
OPTMC_KERNEL Real ln(const Real& x) {
    const auto [m, power] = split_power(x);
    const Real numerator = fma(m, Real{-2}, Real{2});
#ifdef __CUDA_ARCH__
    return minus_two_log_from(gpu::divide_any(numerator, m + 1), power) * Real{-0.5};
#else
    return minus_two_log_from(numerator / (m + 1), power) * Real{-0.5};
#endif
}

#ifdef __CUDA_ARCH__
__device__ __forceinline__ float ln(const float& x) {
    return gpu::log2(x) * std::numbers::ln2_v<float>;
}
#endif

// For the constants that the host prepares; within 5 ulp.
OPTMC_KERNEL double log2(double x) {
    return minus_two_log(x) * (-std::numbers::log2e / 2);
}

}  // namespace optmc
