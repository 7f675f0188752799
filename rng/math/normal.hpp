// The standard normal distribution, with the same bits everywhere.
#pragma once

#include <numbers>

#include "rng/math/exp.hpp"
#include "rng/math/log.hpp"

namespace optmc {

// |z|, held to where P(Z > z) is still far from underflow.
template <Lanes Real>
OPTMC_KERNEL Real normal_distance(const Real& z) {
#ifdef __CUDA_ARCH__
    // The same, without nvcc's care for NaN: 36 has no bits in its low word.
    if constexpr (is_double<Real>) return __double2hiint(fabs(z)) < 0x4042'0000 ? fabs(z) : 36;
#endif
    return min(magnitude(z), Real{is_double<Real> ? 36 : 9});
}

// exp(-t^2 / 2)
template <Lanes Real>
OPTMC_KERNEL Real bell(const Real& t) {
    return exp2(t * t * all<Real>(-std::numbers::log2e / 2));
}

// P(Z > t) / bell(t) for a normal_distance t, as a numerator and a denominator, so that several can
// share one division.
template <Lanes Real>
OPTMC_KERNEL Pair<Real> mills_ratio(const Real& t) {
    return {polynomial(t, coefficients<Real>().mills_above),
            polynomial(t, coefficients<Real>().mills_below)};
}

// a / b, where b is of moderate size and a is too, or +0.
template <Lanes Real>
OPTMC_KERNEL Real moderate_quotient(const Real& a, const Real& b) {
#ifdef __CUDA_ARCH__
    if constexpr (is_double<Real>) return gpu::divide_any(a, b);
#endif
    return a / b;
}

// P(Z > z), within 4e-15, and within 1e-8 of its size up to z = 36 (in single, 1e-6 and no more).
// Of a normal draw this is a uniform one, never 0.
template <Lanes Real>
OPTMC_KERNEL Real upper_tail(const Real& z) {
    const Real t = normal_distance(z);
    const auto [above, below] = mills_ratio(t);
    const Real tail = bell(t) * above / below;
    return select(z > Real{0}, tail, Real{1} - tail);
}

// The z with P(Z < z) = u, within 1e-13 of its size, for doubles from 2^-33 to 1 - 2^-33.
template <Lanes Real>
OPTMC_KERNEL Real normal_quantile(const Real& u) {
    const Real v = ln(u * (Real{1} - u) * 4) * -2;
    return (u + u - 1) * polynomial(v, coefficients<Real>().quantile_above) /
           polynomial(v, coefficients<Real>().quantile_below);
}

}  // namespace optmc
