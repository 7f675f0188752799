// A GPU's own instructions, where they are quicker than the portable spelling.
//
// nvcc wraps each double division and square root in a branch for extreme operands, which stops it
// from interleaving them with other work. Box-Muller has no such operands, so it uses the bare
// Newton iterations here. A GPU test compares them with IEEE arithmetic on all 2^40 of its inputs.
// Path programs use them too, after one test for all of a lane's operands.
#pragma once

#ifdef __CUDA_ARCH__

namespace optmc {
namespace gpu {

// a / b, correctly rounded for a b near 1 with at most 49 significant bits: the last step errs by
// 2^-105, and such a quotient is never that close to halfway between two doubles.
__device__ __forceinline__ double divide(double a, double b) {
    double rough;
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(rough) : "d"(b));
    const double error = __fma_rn(-b, rough, 1);
    const double reciprocal = __fma_rn(rough, __fma_rn(error, error, error), rough);
    const double quotient = a * reciprocal;
    return __fma_rn(__fma_rn(-b, quotient, a), reciprocal, quotient);
}

// a / b, correctly rounded if both are of moderate size. It is nvcc's own sequence, without its
// test.
__device__ __forceinline__ double divide_any(double a, double b) {
    double rough;
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(rough) : "d"(b));
    rough = __hiloint2double(__double2hiint(rough), 1);
    const double error = __fma_rn(-b, rough, 1);
    const double closer = __fma_rn(rough, __fma_rn(error, error, error), rough);
    const double reciprocal = __fma_rn(closer, __fma_rn(-b, closer, 1), closer);
    const double quotient = a * reciprocal;
    return __fma_rn(reciprocal, __fma_rn(-b, quotient, a), quotient);
}

// Whether x is from 2^-256 to 2^256, and so not 0, negative or NaN.
__device__ __forceinline__ bool is_moderate(double x) {
    return static_cast<unsigned>(__double2hiint(x)) - 0x2ff0'0000U < 0x2000'0000U;
}

// x 2^exponent, where both x and the result are normal.
__device__ __forceinline__ double scale(double x, int exponent) {
    return __hiloint2double(__double2hiint(x) + exponent * (1 << 20), __double2loint(x));
}

// The correctly rounded square root of a positive x of moderate size.
__device__ __forceinline__ double root(double x) {
    double rough;
    asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(rough) : "d"(x));
    const double error = __fma_rn(-x, rough * rough, 1);
    const double reciprocal = __fma_rn(__fma_rn(error, 0.375, 0.5), rough * error, rough);
    const double estimate = x * reciprocal;
    return __fma_rn(__fma_rn(-estimate, estimate, x), scale(reciprocal, -1), estimate);
}

// Single precision uses the special-function units, each good to about 2^-22.

__device__ __forceinline__ float root(float x) {
    asm("sqrt.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
}

__device__ __forceinline__ float log2(float x) {
    asm("lg2.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
}

}  // namespace gpu

__device__ __forceinline__ float exp2(const float& x) {
    float power;
    asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(power) : "f"(x));
    return power;
}

}  // namespace optmc

#endif
