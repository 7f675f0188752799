// Scrambled Sobol points, turned into normals along a Brownian bridge.
//
// Each of 32 scrambles is a nested one in the manner of Owen (1995), made by a hash in which a bit
// depends only on those before it (Laine and Karras, 2011; the multipliers are Vegdahl's, 2021).
// Such a hash works from the low bit up, so coordinates are kept with their bits reversed.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "rng/math/normal.hpp"

namespace optmc {

inline constexpr int sobol_scrambles = 32;
inline constexpr int sobol_max_dimensions = 3667;
inline constexpr std::uint64_t sobol_max_paths = std::uint64_t{sobol_scrambles} << 32;

// A bridge over sobol_max_dimensions steps keeps at most this many points on its stack.
inline constexpr int sobol_depth = 13;

// One coordinate of the points, and the part that it plays in a path.
//
// A motion is built depth first. A stack holds its values at later times, and `left` its value at
// the end of the last step that is known. Each dimension pushes the middle of those two. That may
// finish a step or two, each of which pops the stack into `left`.
struct SobolDimension {
    std::array<std::uint32_t, 32> directions;         // reversed
    std::array<std::uint64_t, sobol_scrambles> keys;  // of the scrambles
    int depth;                                        // where it goes on the stack
    int finished;                                     // steps
    std::array<double, 2> scales;  // these turn those steps into standard normals
    double left_weight;
    double right_weight;
    double deviation;

    // Reversed, and not yet scrambled.
    [[nodiscard]] OPTMC_KERNEL std::uint32_t coordinate(std::uint32_t point) const {
        std::uint32_t bits = 0;
        for (int bit = 0; point != 0; ++bit, point >>= 1) {
            bits ^= (0U - (point & 1U)) & directions[bit];
        }
        return bits;
    }

    // The motion in the middle of a span, from its values at the two ends. At depth 0 both are 0.
    template <Lanes Real>
    [[nodiscard]] OPTMC_KERNEL Real bridge(const Real& at_left, const Real& at_right,
                                           const Real& normal) const {
        return fma(at_left, all<Real>(left_weight),
                   fma(at_right, all<Real>(right_weight), normal * all<Real>(deviation)));
    }
};

// For paths of `steps` steps with `motions` normals in each, at most sobol_max_dimensions in all.
// Returns the first motion's dimensions, then the second's, and so on. The best coordinates go to
// the motions' ends, the next best to their middles, and so on. Steps are equal unless `lengths`
// gives them.
std::vector<SobolDimension> sobol_dimensions(int steps, int motions, std::uint64_t seed,
                                             std::span<const double> lengths = {});

// Of the low 32 bits of each lane; the rest become 0.
template <class Wide>
OPTMC_KERNEL Wide reverse_bits(Wide x) {
#ifdef __CUDA_ARCH__
    return __brev(static_cast<unsigned>(x));
#else
    x = ((x >> 1) & 0x55555555U) | ((x & 0x55555555U) << 1);
    x = ((x >> 2) & 0x33333333U) | ((x & 0x33333333U) << 2);
    x = ((x >> 4) & 0x0f0f0f0fU) | ((x & 0x0f0f0f0fU) << 4);
    x = ((x >> 8) & 0x00ff00ffU) | ((x & 0x00ff00ffU) << 8);
    return (x >> 16) | ((x & 0xffffU) << 16);
#endif
}

// (k + 1/2) / 2^32, where k is the coordinate under each lane's scramble. Real is of doubles.
template <Lanes Real>
OPTMC_KERNEL Real sobol_uniform(std::uint32_t coordinate, const BitsOf<Real>& key) {
    using Wide = BitsOf<Real>;
    Wide x{coordinate};
    x = x ^ multiply_low_words(x, Wide{0x3d20adeaU});
    x = multiply_low_words(x + key, (key >> 32) | 1U);
    x = x ^ multiply_low_words(x, Wide{0x05526c56U});
    x = x ^ multiply_low_words(x, Wide{0x53a22864U});
    constexpr std::uint64_t bits_of_2_to_20 = 0x4130'0000'0000'0000;  // its last bit is worth 2^-32
    return reinterpret<Real>(reverse_bits(x) | bits_of_2_to_20) - (0x1p20 - 0x1p-33);
}

}  // namespace optmc
