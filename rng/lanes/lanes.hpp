// The lane types that formulas are written over, and plain numbers as the simplest of them.
//
// A formula is a template over `Real`: a double or a float on the GPU and in scalar code, a Simd
// (simd.hpp) elsewhere. Every operation here is exact or correctly rounded, so a formula gives the
// same bits in every lane of every type of one precision.
#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <type_traits>

// Always inlined, so that no copy compiled for one instruction set is linked in for another.
#ifdef __CUDACC__
#define OPTMC_KERNEL __host__ __device__ __forceinline__
#else
#define OPTMC_KERNEL inline __attribute__((always_inline))
#endif
#define OPTMC_LAMBDA __attribute__((always_inline))  // the same, for a lambda in such a function

// Before a short loop over lane types. A GPU must unroll it to keep them in registers; on a CPU one
// lane type fills the registers, and unrolling only slows the build.
#if defined(__CUDA_ARCH__)
#define OPTMC_EACH_LANE_TYPE _Pragma("unroll")
#elif defined(__CUDACC__)
#define OPTMC_EACH_LANE_TYPE
#else
#define OPTMC_EACH_LANE_TYPE _Pragma("GCC unroll 1")
#endif

namespace optmc {

template <class T>
struct LaneTraits {
    using Scalar = T;
    static constexpr int width = 1;
    template <class Other>
    using Of = Other;
};

template <class T>
using ScalarOf = typename LaneTraits<T>::Scalar;

template <class T>
inline constexpr int width_of = LaneTraits<T>::width;

template <class Real>
concept Lanes = std::floating_point<ScalarOf<Real>>;

template <class Real>
inline constexpr bool is_double = std::same_as<ScalarOf<Real>, double>;

// Unsigned integers of the same size and number as Real's lanes.
template <class Real>
using BitsOf = typename LaneTraits<Real>::template Of<
    std::conditional_t<is_double<Real>, std::uint64_t, std::uint32_t>>;

template <class T>
struct Pair {
    T first;
    T second;
};

// A double parameter in every lane, rounded to the lanes' precision.
template <Lanes Real>
OPTMC_KERNEL Real all(double value) {
    return Real{static_cast<ScalarOf<Real>>(value)};
}

template <class To, class From>
OPTMC_KERNEL To reinterpret(const From& from) {
    static_assert(sizeof(To) == sizeof(From));
    To to;
    memcpy(static_cast<void*>(&to), &from, sizeof to);
    return to;
}

template <class T>
requires std::is_arithmetic_v<T> OPTMC_KERNEL T load(const void* from) {
    T value;
    memcpy(&value, from, sizeof value);
    return value;
}

template <class T>
requires std::is_arithmetic_v<T> OPTMC_KERNEL void store(void* to, T value) {
    memcpy(to, &value, sizeof value);
}

OPTMC_KERNEL double fma(double a, double b, double c) {
    return __builtin_fma(a, b, c);
}

OPTMC_KERNEL float fma(float a, float b, float c) {
    return __builtin_fmaf(a, b, c);
}

OPTMC_KERNEL double sqrt(double x) {
    return __builtin_sqrt(x);
}

OPTMC_KERNEL float sqrt(float x) {
    return __builtin_sqrtf(x);
}

template <class T>
requires std::is_arithmetic_v<T> OPTMC_KERNEL T max(T a, T b) {
#ifdef __CUDA_ARCH__
    if constexpr (std::same_as<T, float>) return fmaxf(a, b);
#endif
    return a > b ? a : b;
}

template <class T>
requires std::is_arithmetic_v<T> OPTMC_KERNEL T min(T a, T b) {
    return a < b ? a : b;
}

// max(x, 0), which nvcc would spell in seven instructions, and g++ with an unpredictable branch.
template <Lanes Real>
OPTMC_KERNEL Real positive_part(const Real& x) {
#ifdef __CUDA_ARCH__
    if constexpr (is_double<Real>) return __double2hiint(x) < 0 ? 0 : x;
#else
    if constexpr (width_of<Real> == 1) {
        const auto bits = reinterpret<BitsOf<Real>>(x);
        return reinterpret<Real>(bits & ((bits >> (8 * sizeof bits - 1)) - 1));
    }
#endif
    return max(x, Real{0});
}

// The bits of `ones` where the mask has them, and of `zeros` elsewhere. nvcc knows the instruction
// for this, but splits it in two when the mask is a constant.
template <class Word>
OPTMC_KERNEL Word blend_bits(ScalarOf<Word> mask, const Word& ones, const Word& zeros) {
#ifdef __CUDA_ARCH__
    if constexpr (sizeof(Word) == 4) {
        Word blend;
        asm("lop3.b32 %0, %1, %2, %3, 0xca;" : "=r"(blend) : "r"(mask), "r"(ones), "r"(zeros));
        return blend;
    }
#endif
    return zeros ^ ((ones ^ zeros) & mask);
}

// `constant` where the lowest bit is set, and 0 elsewhere.
template <class Word>
OPTMC_KERNEL Word where_odd(const Word& x, std::uint32_t constant) {
#ifdef __CUDA_ARCH__
    Word product;  // a multiplication, to spare the busier logic unit
    asm("mul.lo.u32 %0, %1, %2;" : "=r"(product) : "r"(x & 1U), "r"(constant));
    return product;
#else
    return (0U - (x & 1U)) & constant;
#endif
}

template <class T>
OPTMC_KERNEL T select(bool condition, T if_true, T if_false) {
    return condition ? if_true : if_false;
}

// Whether a condition holds in some lane: a formula may skip what no lane would select.
OPTMC_KERNEL bool any(bool condition) {
    return condition;
}

// A pair of values, with those of other() where the mask holds. It skips that call if it can.
template <class Mask, class Values, class Other>
OPTMC_KERNEL Values replace_where(const Mask& mask, const Values& usual, Other other) {
    if (!any(mask)) return usual;
    const auto& [first, second] = usual;
    const auto [other_first, other_second] = other();
    return {select(mask, other_first, first), select(mask, other_second, second)};
}

// x, negated where `sign` has its sign bit set.
template <Lanes Real>
OPTMC_KERNEL Real times_sign_of(const Real& x, const Real& sign) {
    using Bits = BitsOf<Real>;
    constexpr auto sign_bit = ScalarOf<Bits>{1} << (8 * sizeof(ScalarOf<Bits>) - 1);
    return reinterpret<Real>(reinterpret<Bits>(x) ^ (reinterpret<Bits>(sign) & sign_bit));
}

template <Lanes Real>
OPTMC_KERNEL Real magnitude(const Real& x) {
    return times_sign_of(x, x);
}

// For whole numbers below 2^31.
OPTMC_KERNEL float to_float(std::uint32_t whole) {
    return static_cast<float>(static_cast<std::int32_t>(whole));
}

// The full product of the low 32 bits of each.
OPTMC_KERNEL std::uint64_t multiply_low_words(std::uint64_t a, std::uint64_t b) {
    return (a & 0xffffffffU) * (b & 0xffffffffU);
}

// Reads a row of 16 bytes for each lane, and returns the columns.
template <std::unsigned_integral T>
OPTMC_KERNEL std::array<T, 16 / sizeof(T)> load_columns(const void* rows) {
    std::array<T, 16 / sizeof(T)> columns;
    memcpy(&columns, rows, sizeof columns);
    return columns;
}

// The lanes of both in turn, as one sequence of twice the length.
template <std::unsigned_integral T>
OPTMC_KERNEL Pair<T> zip(T even, T odd) {
    return {even, odd};
}

// Appends the lanes that reach `threshold`, and returns the new end. May write a whole lane type.
template <std::floating_point T>
OPTMC_KERNEL T* append_at_least(T* end, T value, T threshold) {
    *end = value;
    return end + (value >= threshold ? 1 : 0);
}

}  // namespace optmc
