// Exponentials that give the same bits everywhere.
#pragma once

#include <numbers>

#include "rng/math/gpu.hpp"
#include "rng/math/polynomial.hpp"

namespace optmc {

// 2^x for -2^21 < x < 1023 (127 in single), within 3 ulp. It does not underflow: below 2^-1020
// (2^-124) the result stays near that.
template <Lanes Real>
OPTMC_KERNEL Real exp2(const Real& x) {
    using F = Format<Real>;
    constexpr auto rounder = F::whole + F::whole / 2;
    const Real shifted = x + rounder;  // its low bits are x's nearest whole number
    const Real power = polynomial(x - (shifted - rounder), coefficients<Real>().exp2);
#ifdef __CUDA_ARCH__
    return gpu::scale(power, max(__double2loint(shifted), 3 - F::bias));
#else
    const auto exponent = reinterpret<BitsOf<Real>>(max(shifted, Real{rounder + 3 - F::bias}));
    return reinterpret<Real>(reinterpret<BitsOf<Real>>(power) + (exponent << F::fraction_bits));
#endif
}

// e^x for |x| < 700, within 4 ulp. For the constants that the host prepares.
OPTMC_KERNEL double exp(double x) {
    constexpr double log2e_remainder = 0x1.777d0ffda0d24p-56;
    const double power = x * std::numbers::log2e;
    const double lost = fma(x, log2e_remainder, fma(x, std::numbers::log2e, -power));
    const double rough = exp2(power);
    return fma(rough, lost * std::numbers::ln2, rough);
}

}  // namespace optmc
