// Evaluates the polynomials of coefficients.hpp, and describes the floating-point formats.
#pragma once

#include <array>
#include <cstddef>
#include <limits>

#include "rng/lanes/lanes.hpp"
#include "rng/math/coefficients.hpp"

namespace optmc {

template <class Scalar>
inline constexpr Coefficients<Scalar> host_coefficients{};

#ifdef __CUDACC__
// A GPU fetches a double from constant memory in one instruction, but builds a literal in two.
static __constant__ Coefficients<double> device_coefficients{};
static __constant__ Coefficients<float> device_single_coefficients{};
#endif

template <Lanes Real>
OPTMC_KERNEL const auto& coefficients() {
#ifdef __CUDA_ARCH__
    if constexpr (is_double<Real>) {
        return device_coefficients;
    } else {
        return device_single_coefficients;
    }
#else
    return host_coefficients<ScalarOf<Real>>;
#endif
}

// Horner's rule.
template <std::size_t From = 0, Lanes Real, std::size_t Terms>
OPTMC_KERNEL Real polynomial(const Real& x, const std::array<ScalarOf<Real>, Terms>& terms) {
    if constexpr (From + 1 == Terms) {
        return Real{terms[From]};
    } else {
        return fma(polynomial<From + 1>(x, terms), x, Real{terms[From]});
    }
}

template <Lanes Real>
struct Format {
    using Scalar = ScalarOf<Real>;
    using Word = ScalarOf<BitsOf<Real>>;
    static constexpr int fraction_bits = std::numeric_limits<Scalar>::digits - 1;
    static constexpr int bias = std::numeric_limits<Scalar>::max_exponent - 1;
    static constexpr Word fraction_mask = (Word{1} << fraction_bits) - 1;
    // From here to twice this, the last bit is worth 1: the low bits are a whole number.
    static constexpr Scalar whole = static_cast<Scalar>(Word{1} << fraction_bits);
    static constexpr Word whole_bits = Word{bias + fraction_bits} << fraction_bits;
};

}  // namespace optmc
