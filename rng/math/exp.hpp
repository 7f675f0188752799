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

// For an x that is sure to be in that range. Past it, this may differ from machine to machine.
template <Lanes Real>
OPTMC_KERNEL Real exp2_in_range(const Real& x) {
    return exp2(x);
}

// e^x for |x| < 700, within 4 ulp. For the constants that the host prepares.
OPTMC_KERNEL double exp(double x) {
    constexpr double log2e_remainder = 0x1.777d0ffda0d24p-56;
    const double power = x * std::numbers::log2e;
    const double lost = fma(x, log2e_remainder, fma(x, std::numbers::log2e, -power));
    const double rough = exp2(power);
    return fma(rough, lost * std::numbers::ln2, rough);
}

// (1 - e^-x) / x for x >= 0: the mean of e^-t from 0 to x, without cancellation near 0.
OPTMC_KERNEL double mean_decay(double x) {
    if (x > 0.25) return (1 - exp(-min(x, 600.0))) / x;
    double series = 1;
    for (int n = 14; n > 1; --n) series = 1 - x / n * series;
    return series;
}

}  // namespace optmc
