// The cosine and sine, with the same bits everywhere.
#pragma once

#include "rng/math/polynomial.hpp"

namespace optmc {

// cos(pi x) and sin(pi x) for |x| <= 1/2, each within 5 ulp.
template <Lanes Real>
OPTMC_KERNEL Pair<Real> cos_sin_pi(const Real& x) {
    const Real square = x * x;
    return {fma(-x, x, Real{0.25}) * polynomial(square, coefficients<Real>().cos),
            x * polynomial(square, coefficients<Real>().sin)};
}

}  // namespace optmc
