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

// u in double precision.
template <Lanes Real>
OPTMC_KERNEL Real radius_uniform(const BitsOf<Real>& bits) {
    constexpr std::uint64_t bits_of_2_to_12 = 0x40b0'0000'0000'0000;  // its last bit is worth 2^-40
#ifdef __CUDA_ARCH__
    const Real raised =
        __hiloint2double(blend_bits<std::uint32_t>(0xff, bits >> 32, bits_of_2_to_12 >> 32), bits);
#else
    const Real raised = reinterpret<Real>((bits & 0xff'ffff'ffffU) | bits_of_2_to_12);
#endif
    return raised - (0x1p12 - 0x1p-41);
}

// u in single precision, from the two halves of the same bits.
template <Lanes Real>
OPTMC_KERNEL Real radius_uniform(const BitsOf<Real>& low, const BitsOf<Real>& high) {
#ifdef __CUDA_ARCH__
    const float top = fma(static_cast<float>(high & 0xffU), 0x1p-8F, 0x1p-41F);
    return fma(static_cast<float>(low), 0x1p-40F, top);
#else
    const Real rest = fma(to_float(low & 0x1ffU), Real{0x1p-40F}, Real{0x1p-41F});
    return fma(to_float(((high & 0xffU) << 23) | (low >> 9)), Real{0x1p-31F}, rest);
#endif
}

// The angle over pi, with j in the top 24 of `bits`. It leaves out their own top bit, which is half
// a turn and so only changes both signs.
template <Lanes Real>
OPTMC_KERNEL Real half_turns_of(const BitsOf<Real>& bits) {
    if constexpr (is_double<Real>) {
        constexpr std::uint64_t bits_of_2_to_21 = 0x4140'0000'0000'0000;
        return reinterpret<Real>(((bits >> 32) & 0x7fff'ff00U) | bits_of_2_to_21) -
               (0x1p21 + 0.5 - 0x1p-24);
    } else {
        return fma(to_float(bits & 0x7fff'ff00U), Real{0x1p-31F}, Real{0x1p-24F - 0.5F});
    }
}

template <Lanes Real>
OPTMC_KERNEL Pair<Real> from_polar(const Real& radius, const BitsOf<Real>& bits) {
    const Real half_turns = half_turns_of<Real>(bits);
    constexpr auto sign_bit = typename Format<Real>::Word{1} << (8 * sizeof(ScalarOf<Real>) - 1);
    const Real signed_radius =
        reinterpret<Real>(reinterpret<BitsOf<Real>>(radius) ^ (bits & sign_bit));
    const auto [cosine, sine] = cos_sin_pi(half_turns);
    return {signed_radius * cosine, signed_radius * sine};
}

// The whole transform of two words. The CPU's stages make the same steps a tile at a time.
template <std::floating_point Scalar>
OPTMC_KERNEL Pair<Scalar> box_muller(std::uint32_t low, std::uint32_t high) {
    if constexpr (is_double<Scalar>) {
        const std::uint64_t bits = std::uint64_t{high} << 32 | low;
#ifdef __CUDA_ARCH__
        return from_polar(gpu::root(minus_two_log(radius_uniform<double>(bits))), bits);
#else
        return from_polar(sqrt(minus_two_log(radius_uniform<double>(bits))), bits);
#endif
    } else {
        const auto u = radius_uniform<float>(low, high);
#ifdef __CUDA_ARCH__
        constexpr float pi = std::numbers::pi_v<float>;
        const float radius = gpu::root(fabsf(gpu::log2(u)) * (2 * std::numbers::ln2_v<float>));
        // Read as signed, the angle is a whole turn less when its top bit is set: the hardware is
        // most exact near 0. The quarter turn is taken off by exchanging the two functions.
        const float angle =
            fma(static_cast<float>(static_cast<int>(high) >> 8), pi * 0x1p-23F, pi * 0x1p-24F);
        return {radius * __sinf(angle), -radius * __cosf(angle)};
#else
        return from_polar(sqrt(minus_two_log(u)), high);
#endif
    }
}

}  // namespace optmc
