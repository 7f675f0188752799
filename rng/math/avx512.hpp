// AVX-512's own instructions, where they give the portable spelling's bits in fewer steps.
#pragma once

#if defined(OPTMC_SIMD) && defined(__AVX512F__)
#define OPTMC_AVX512

#include "rng/lanes/simd.hpp"
#include "rng/math/exp.hpp"
#include "rng/math/log.hpp"

namespace optmc {
namespace avx512 {

template <int Width, class Step, class... Others>
OPTMC_KERNEL Simd<double, Width> by_register(Step step, Simd<double, Width> x,
                                             const Others&... others) {
#pragma GCC unroll 8
    for (int i = 0; i < x.parts; ++i) x.part[i] = step(x.part[i], others.part[i]...);
    return x;
}

// The square root by Goldschmidt's iteration, which leaves the slow divider free. Before its last
// rounding it errs by under 2^-101, and a test shows that no radius of Box-Muller lies that near to
// halfway between two doubles.
template <int Width>
OPTMC_KERNEL Simd<double, Width> root(const Simd<double, Width>& x) {
    using Real = Simd<double, Width>;
    const Real rough =
        by_register([](auto one) OPTMC_LAMBDA { return _mm512_maskz_rsqrt14_pd(0xff, one); }, x);
    Real estimate = x * rough;
    Real half_reciprocal = rough * 0.5;
#pragma GCC unroll 2
    for (int i = 0; i < 2; ++i) {
        const Real error = fma(-estimate, half_reciprocal, Real{0.5});
        estimate = fma(estimate, error, estimate);
        half_reciprocal = fma(half_reciprocal, error, half_reciprocal);
    }
    return fma(fma(-estimate, estimate, x), half_reciprocal, estimate);
}

// split_power, for a positive normal x alone.
template <int Width>
OPTMC_KERNEL Pair<Simd<double, Width>> split_power(const Simd<double, Width>& x) {
    using Real = Simd<double, Width>;
    const auto exponent = [](auto one) OPTMC_LAMBDA { return _mm512_maskz_getexp_pd(0xff, one); };
    return {optmc::split_power(x).first,
            by_register(exponent, reinterpret<Real>(raised_to_split(x)))};
}

}  // namespace avx512

template <int Width>
OPTMC_KERNEL Simd<double, Width> exp2_in_range(const Simd<double, Width>& x) {
    using Real = Simd<double, Width>;
    const Real fraction = avx512::by_register(
        [](auto one)
            OPTMC_LAMBDA { return _mm512_maskz_reduce_pd(0xff, one, _MM_FROUND_TO_NEAREST_INT); },
        x);
    return avx512::by_register(
        [](auto power, auto whole)
            OPTMC_LAMBDA { return _mm512_maskz_scalef_pd(0xff, power, whole); },
        polynomial(fraction, coefficients<Real>().exp2),
        max(x - fraction, Real{3.0 - Format<Real>::bias}));
}

}  // namespace optmc

#endif
