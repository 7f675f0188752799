// Minimax polynomials, lowest power first. Written by scripts/make_coefficients.py.
#pragma once

#include <array>

namespace optmc {

template <class Scalar>
struct Coefficients;

template <>
struct Coefficients<double> {
    // 2^x on [-1/2, 1/2]; relative error 2.1e-16
    std::array<double, 11> exp2{0x1.0000000000000p+0,  0x1.62e42fefa3a17p-1,  0x1.ebfbdff82c3b9p-3,
                                0x1.c6b08d703d48ap-5,  0x1.3b2ab6fbde0f4p-7,  0x1.5d87fe9cc5df5p-10,
                                0x1.4309126056cd3p-13, 0x1.ffcb55e816930p-17, 0x1.62c157edcf985p-20,
                                0x1.b6740fd9fde4ep-24, 0x1.e3991f018e1c1p-28};
    // -2 ln(m) / s in s^2, where s = 2 (1 - m) / (1 + m); relative error 1.1e-18
    std::array<double, 8> log{0x1.0000000000000p+1,  0x1.55555555555aep-3,  0x1.999999997aaedp-6,
                              0x1.2492494545766p-8,  0x1.c71c4fd95e1b2p-11, 0x1.7466a129b6b80p-13,
                              0x1.3998f69507849p-15, 0x1.2f55673401168p-17};
    // sin(pi x) / x in x^2; relative error 1.4e-16
    std::array<double, 8> sin{0x1.921fb54442d17p+1,  -0x1.4abbce625bd5ep+2, 0x1.466bc67751057p+1,
                              -0x1.32d2cce17d319p-1, 0x1.50783249cf009p-4,  -0x1.e30623c326446p-8,
                              0x1.e89ce9fffabeep-12, -0x1.6262643259af2p-16};
    // cos(pi x) / (1/4 - x^2) in x^2; relative error 1.8e-17
    std::array<double, 8> cos{0x1.0000000000000p+2,  -0x1.de9e64df22ea4p+1, 0x1.472be122401f8p+0,
                              -0x1.d4fcd82df91b0p-3, 0x1.9f05c97e0aab2p-6,  -0x1.f3091c427b611p-10,
                              0x1.b22c9bfdca547p-14, -0x1.15484325ef56dp-18};
};

template <>
struct Coefficients<float> {
    // 2^x on [-1/2, 1/2]; relative error 7.5e-08
    std::array<float, 6> exp2{0x1.000002p+0F, 0x1.62e428p-1F, 0x1.ebf918p-3F,
                              0x1.c6b6e4p-5F, 0x1.3d0c52p-7F, 0x1.5c08e4p-10F};
    // -2 ln(m) / s in s^2, where s = 2 (1 - m) / (1 + m); relative error 6.9e-10
    std::array<float, 4> log{0x1.000000p+1F, 0x1.555588p-3F, 0x1.995778p-6F, 0x1.3271e4p-8F};
    // sin(pi x) / x in x^2; relative error 5.3e-09
    std::array<float, 5> sin{0x1.921fb6p+1F, -0x1.4abbc2p+2F, 0x1.4668b0p+1F, -0x1.324ccap-1F,
                             0x1.3daff6p-4F};
    // cos(pi x) / (1/4 - x^2) in x^2; relative error 9.8e-10
    std::array<float, 5> cos{0x1.000000p+2F, -0x1.de9e5ep+1F, 0x1.472a56p+0F, -0x1.d474e0p-3F,
                             0x1.8bbda0p-6F};
};

}  // namespace optmc
