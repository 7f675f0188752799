// Minimax fits, lowest power first. Written by scripts/make_coefficients.py.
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
    // P(Z > t) exp(t^2 / 2) on [0, 36], weighted by exp(-t^2 / 2) + 1e-6; relative error 4.7e-15
    std::array<double, 7> mills_above{
        0x1.0000000000014p-1, 0x1.149aaa15f3d72p-1, 0x1.284cb8dac492bp-2, 0x1.7ca7563226c88p-4,
        0x1.312fcc2eae084p-6, 0x1.20ce02461133fp-9, 0x1.fc1ad91c5dfbdp-14};
    std::array<double, 8> mills_below{
        0x1.0000000000000p+0, 0x1.e0dcd3b49687bp+0, 0x1.93d29c3d16f36p+0, 0x1.8ae18281996d8p-1,
        0x1.e86935560b7c7p-3, 0x1.80fa6dabf0262p-5, 0x1.69f6c64365f4bp-8, 0x1.3e6847c3a777bp-12};
    // the normal quantile of u over 2 u - 1, in v = -2 ln(4 u (1 - u)) on [0, 44]; relative
    // error 4.1e-14
    std::array<double, 11> quantile_above{
        0x1.40d931ff62626p+0,  0x1.f2ac82315b260p-3,  0x1.165cb228f954bp-5,  0x1.b40ed3b196c87p-9,
        0x1.01ba337081e56p-12, 0x1.d8dd7320f0064p-17, 0x1.4ec5d3739d7cbp-21, 0x1.6892749018574p-26,
        0x1.24a37b4cd457ep-31, 0x1.70b56c49204fbp-37, 0x1.fba9386e0c063p-46};
    std::array<double, 11> quantile_below{
        0x1.0000000000000p+0,  0x1.039a6b9143c08p-4,  0x1.fdc9faac2a43dp-7,  0x1.846a1520450b0p-11,
        0x1.48a2a4ee8d5d9p-14, 0x1.609233088528ap-19, 0x1.335ade4590837p-23, 0x1.a1fc537853644p-29,
        0x1.9934a6d0da804p-34, 0x1.9c71b7960c377p-41, 0x1.0ac5c0781f69dp-51};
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
    // P(Z > t) exp(t^2 / 2) on [0, 36], weighted by exp(-t^2 / 2) + 1e-6; relative error 1.3e-09
    std::array<float, 4> mills_above{0x1.000000p-1F, 0x1.3525a0p-2F, 0x1.69dbf2p-4F,
                                     0x1.519856p-7F};
    std::array<float, 5> mills_below{0x1.000000p+0F, 0x1.66d4f8p+0F, 0x1.97141cp-1F, 0x1.c2bf28p-3F,
                                     0x1.a845c8p-6F};
};

}  // namespace optmc
