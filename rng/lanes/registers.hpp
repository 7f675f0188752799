// One SIMD register of the instruction set being compiled for, and the few operations on it that
// GCC's and Clang's vector extensions lack or spell badly.
#pragma once

#include <array>
#include <cstdint>

#include "rng/lanes/lanes.hpp"

#ifdef __aarch64__
#include <arm_neon.h>
#else
#include <immintrin.h>
#endif

namespace optmc::registers {

#if defined(__AVX512F__)
inline constexpr int bytes = 64;
#elif defined(__AVX2__)
inline constexpr int bytes = 32;
#elif defined(__aarch64__)
inline constexpr int bytes = 16;
#else
#error "SIMD lanes need AVX2, AVX-512 or NEON"
#endif

template <class T>
struct Of {
    using Type [[gnu::vector_size(bytes)]] = T;
};

using F64 = Of<double>::Type;
using F32 = Of<float>::Type;
using U64 = Of<std::uint64_t>::Type;
using I32 = Of<std::int32_t>::Type;

// clang-format off
#if defined(__AVX512F__)

// The masked forms, with every lane on, spare g++ 12 a false warning inside its own header.
OPTMC_KERNEL F64 fma(F64 a, F64 b, F64 c) { return _mm512_fmadd_pd(a, b, c); }
OPTMC_KERNEL F32 fma(F32 a, F32 b, F32 c) { return _mm512_fmadd_ps(a, b, c); }
OPTMC_KERNEL F64 sqrt(F64 x) { return _mm512_maskz_sqrt_pd(0xff, x); }
OPTMC_KERNEL F32 sqrt(F32 x) { return _mm512_maskz_sqrt_ps(0xffff, x); }
OPTMC_KERNEL F64 max(F64 a, F64 b) { return _mm512_maskz_max_pd(0xff, a, b); }
OPTMC_KERNEL F32 max(F32 a, F32 b) { return _mm512_maskz_max_ps(0xffff, a, b); }
OPTMC_KERNEL F64 min(F64 a, F64 b) { return _mm512_maskz_min_pd(0xff, a, b); }
OPTMC_KERNEL F32 min(F32 a, F32 b) { return _mm512_maskz_min_ps(0xffff, a, b); }

OPTMC_KERNEL U64 multiply_low_words(U64 a, U64 b) {
    return reinterpret<U64>(
        _mm512_maskz_mul_epu32(0xff, reinterpret<__m512i>(a), reinterpret<__m512i>(b)));
}

OPTMC_KERNEL bool any(U64 mask) { return _mm512_movepi32_mask(reinterpret<__m512i>(mask)) != 0; }

// Compressing into a register and then storing is far quicker on Zen 4 than a compressing store.
OPTMC_KERNEL double* append_at_least(double* end, F64 values, F64 threshold) {
    const __mmask8 chosen = _mm512_cmp_pd_mask(values, threshold, _CMP_GE_OQ);
    _mm512_storeu_pd(end, _mm512_mask_compress_pd(values, chosen, values));
    return end + __builtin_popcount(chosen);
}

OPTMC_KERNEL float* append_at_least(float* end, F32 values, F32 threshold) {
    const __mmask16 chosen = _mm512_cmp_ps_mask(values, threshold, _CMP_GE_OQ);
    _mm512_storeu_ps(end, _mm512_mask_compress_ps(values, chosen, values));
    return end + __builtin_popcount(chosen);
}

#elif defined(__AVX2__)

OPTMC_KERNEL F64 fma(F64 a, F64 b, F64 c) { return _mm256_fmadd_pd(a, b, c); }
OPTMC_KERNEL F32 fma(F32 a, F32 b, F32 c) { return _mm256_fmadd_ps(a, b, c); }
OPTMC_KERNEL F64 sqrt(F64 x) { return _mm256_sqrt_pd(x); }
OPTMC_KERNEL F32 sqrt(F32 x) { return _mm256_sqrt_ps(x); }
OPTMC_KERNEL F64 max(F64 a, F64 b) { return _mm256_max_pd(a, b); }
OPTMC_KERNEL F32 max(F32 a, F32 b) { return _mm256_max_ps(a, b); }
OPTMC_KERNEL F64 min(F64 a, F64 b) { return _mm256_min_pd(a, b); }
OPTMC_KERNEL F32 min(F32 a, F32 b) { return _mm256_min_ps(a, b); }

OPTMC_KERNEL U64 multiply_low_words(U64 a, U64 b) {
    return reinterpret<U64>(_mm256_mul_epu32(reinterpret<__m256i>(a), reinterpret<__m256i>(b)));
}

OPTMC_KERNEL bool any(U64 mask) { return _mm256_movemask_ps(reinterpret<F32>(mask)) != 0; }

// For each choice among Count lanes, the permutation of words that moves the chosen to the front.
template <int Count>
alignas(bytes) static constexpr auto packings = [] {
    constexpr int words_per_lane = 8 / Count;
    std::array<std::array<std::int32_t, 8>, 1 << Count> table{};
    for (int chosen = 0; chosen < 1 << Count; ++chosen) {
        for (int word = 0, filled = 0; word < 8; ++word) {
            if ((chosen >> (word / words_per_lane) & 1) != 0) table[chosen][filled++] = word;
        }
    }
    return table;
}();

template <class T>
OPTMC_KERNEL T* append_chosen(T* end, F32 words, unsigned chosen) {
    const auto packing = reinterpret<__m256i>(packings<bytes / sizeof(T)>[chosen]);
    const F32 packed = _mm256_permutevar8x32_ps(words, packing);
    memcpy(end, &packed, bytes);
    return end + __builtin_popcount(chosen);
}

OPTMC_KERNEL double* append_at_least(double* end, F64 values, F64 threshold) {
    return append_chosen(end, reinterpret<F32>(values),
                         _mm256_movemask_pd(_mm256_cmp_pd(values, threshold, _CMP_GE_OQ)));
}

OPTMC_KERNEL float* append_at_least(float* end, F32 values, F32 threshold) {
    return append_chosen(end, values,
                         _mm256_movemask_ps(_mm256_cmp_ps(values, threshold, _CMP_GE_OQ)));
}

#else

OPTMC_KERNEL F64 fma(F64 a, F64 b, F64 c) { return vfmaq_f64(c, a, b); }
OPTMC_KERNEL F32 fma(F32 a, F32 b, F32 c) { return vfmaq_f32(c, a, b); }
OPTMC_KERNEL F64 sqrt(F64 x) { return vsqrtq_f64(x); }
OPTMC_KERNEL F32 sqrt(F32 x) { return vsqrtq_f32(x); }
OPTMC_KERNEL F64 max(F64 a, F64 b) { return vmaxq_f64(a, b); }
OPTMC_KERNEL F32 max(F32 a, F32 b) { return vmaxq_f32(a, b); }
OPTMC_KERNEL F64 min(F64 a, F64 b) { return vminq_f64(a, b); }
OPTMC_KERNEL F32 min(F32 a, F32 b) { return vminq_f32(a, b); }
OPTMC_KERNEL U64 multiply_low_words(U64 a, U64 b) { return vmull_u32(vmovn_u64(a), vmovn_u64(b)); }
OPTMC_KERNEL bool any(U64 mask) { return (mask[0] | mask[1]) != 0; }

template <class T, class Register>
OPTMC_KERNEL T* append_at_least(T* end, Register values, Register threshold) {
    for (unsigned i = 0; i < bytes / sizeof(T); ++i) {
        end = optmc::append_at_least<T>(end, values[i], threshold[i]);
    }
    return end;
}

#endif
// clang-format on

}  // namespace optmc::registers
