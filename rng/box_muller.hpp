// Box-Muller: 64 random bits become two independent standard normals.
//
// The low 40 bits k give u = (k + 1/2) / 2^40 and the radius sqrt(-2 ln u); the high 24 bits j give
// the angle 2 pi (j + 1/2) / 2^24 - pi / 2. The result is (radius cos, radius sin). Neither u nor
// a normal in double precision is ever 0, and no normal is beyond 7.54.
#pragma once

#include <cstdint>
#include <numbers>

#include "rng/math/log.hpp"
#include "rng/math/sincos.hpp"

namespace optmc {

// The angle's top bit is half a turn, which only changes the sign of both normals.
template <Lanes Real>
OPTMC_KERNEL Pair<Real> from_polar(const Real& radius, const Real& half_turns,
                                   const BitsOf<Real>& sign_bit) {
    const Real signed_radius = reinterpret<Real>(reinterpret<BitsOf<Real>>(radius) ^ sign_bit);
    const auto [cosine, sine] = cos_sin_pi(half_turns);
    return {signed_radius * cosine, signed_radius * sine};
}

template <Lanes Real>
OPTMC_KERNEL Real box_muller_radius(const BitsOf<Real>& bits) {
    constexpr std::uint64_t bits_of_2_to_12 = 0x40b0'0000'0000'0000;  // its last bit is worth 2^-40
#ifdef __CUDA_ARCH__
    const auto high = blend_bits<std::uint32_t>(0xff, bits >> 32, bits_of_2_to_12 >> 32);
    return gpu::root(minus_two_log(__hiloint2double(high, bits) - (0x1p12 - 0x1p-41)));
#else
    const Real u =
        reinterpret<Real>((bits & 0xff'ffff'ffffU) | bits_of_2_to_12) - (0x1p12 - 0x1p-41);
    return sqrt(minus_two_log(u));
#endif
}

// In double precision.
template <Lanes Real>
OPTMC_KERNEL Pair<Real> box_muller(const BitsOf<Real>& bits) {
    constexpr std::uint64_t bits_of_2_to_21 = 0x4140'0000'0000'0000;  // its last bit is worth 2^-31
    const Real half_turns = reinterpret<Real>(((bits >> 32) & 0x7fff'ff00U) | bits_of_2_to_21) -
                            (0x1p21 + 0.5 - 0x1p-24);
    return from_polar(box_muller_radius<Real>(bits), half_turns, bits & 0x8000'0000'0000'0000U);
}

// In single precision, from the same bits.
template <Lanes Real>
OPTMC_KERNEL Pair<Real> box_muller(const BitsOf<Real>& low, const BitsOf<Real>& high) {
#ifdef __CUDA_ARCH__
    constexpr float pi = std::numbers::pi_v<float>;
    const float top = fma(static_cast<float>(high & 0xffU), 0x1p-8F, 0x1p-41F);
    const float u = fma(static_cast<float>(low), 0x1p-40F, top);
    const float radius = gpu::root(fabsf(gpu::log2(u)) * (2 * std::numbers::ln2_v<float>));
    // Read as signed, the angle is a whole turn less when its top bit is set: the hardware is most
    // exact near 0. The quarter turn is taken off by exchanging the two functions.
    const float angle =
        fma(static_cast<float>(static_cast<int>(high) >> 8), pi * 0x1p-23F, pi * 0x1p-24F);
    return {radius * __sinf(angle), -radius * __cosf(angle)};
#else
    const Real top = to_float(((high & 0xffU) << 23) | (low >> 9));
    const Real u =
        fma(top, Real{0x1p-31F}, fma(to_float(low & 0x1ffU), Real{0x1p-40F}, Real{0x1p-41F}));
    const Real half_turns =
        fma(to_float(high & 0x7fff'ff00U), Real{0x1p-31F}, Real{0x1p-24F - 0.5F});
    return from_polar(sqrt(minus_two_log(u)), half_turns, high & 0x8000'0000U);
#endif
}

}  // namespace optmc
