// The arithmetic that is more than one PTX instruction.
#pragma once

#include "engine/cuda/lane_memory.cuh"
#include "engine/cuda/ptx/passing.cuh"
#include "pricing/market/band.hpp"
#include "rng/math/poisson.hpp"

namespace optmc {

// One lane's paths, as a lane type with just enough arithmetic for correlate_in_place.
template <class Scalar>
struct LanePaths : cuda::Normals<Scalar> {
    LanePaths() = default;
    OPTMC_KERNEL explicit LanePaths(const cuda::Normals<Scalar>& values)
        : cuda::Normals<Scalar>(values) {}
    OPTMC_KERNEL explicit LanePaths(Scalar value)
        : cuda::Normals<Scalar>{{value, value, value, value}} {}

    friend OPTMC_KERNEL LanePaths fma(const LanePaths& a, const LanePaths& b, LanePaths c) {
        for (int i = 0; i < cuda::paths_per_lane; ++i) c[i] = fma(a[i], b[i], c[i]);
        return c;
    }
};

template <class Scalar>
struct LaneTraits<LanePaths<Scalar>> : LaneTraits<Scalar> {};

namespace cuda {

// Applies an operation to all of a lane's paths. `quick` has no branch, and needs moderate
// operands.
template <class Quick, class Safe>
__device__ void replace_arguments(Normals<double> a, Normals<double> b, bool are_moderate,
                                  Quick quick, Safe safe) {
    Normals<double> results;
    for (int i = 0; i < paths_per_lane; ++i) results[i] = quick(a[i], b[i]);
#pragma unroll 1
    for (int i = 0; !are_moderate && i < paths_per_lane; ++i) {
        results = {{results[1], results[2], results[3], safe(a[0], b[0])}};
        a = {{a[1], a[2], a[3], a[0]}};
        b = {{b[1], b[2], b[3], b[0]}};
    }
    give<x_register::arguments, double>(results);
}

#ifdef __CUDA_ARCH__
extern "C" __device__ void optmc_divide_f64() {
    const auto [a, b] = take<Pair<Normals<double>>, x_register::arguments, double>();
    bool are_moderate = true;
    for (int i = 0; i < paths_per_lane; ++i)
        are_moderate &= gpu::is_moderate(fabs(a[i])) & gpu::is_moderate(fabs(b[i]));
    replace_arguments(
        a, b, are_moderate, [](double x, double y) { return gpu::divide_any(x, y); },
        [](double x, double y) { return x / y; });
}

extern "C" __device__ void optmc_sqrt_f64() {
    const auto a = take<Normals<double>, x_register::arguments, double>();
    bool are_moderate = true;
    for (const double x : a) are_moderate &= gpu::is_moderate(x);
    replace_arguments(
        a, a, are_moderate, [](double x, double) { return gpu::root(x); },
        [](double x, double) { return sqrt(x); });
}
#endif

template <class Scalar, class Formula>
__device__ void replace_argument(Formula formula) {
    give<x_register::arguments, Scalar>(formula(take<Scalar, x_register::arguments, Scalar>()));
}

template <class Scalar>
__device__ __forceinline__ void correlate() {
    const auto normals = take<LaneMemory<Scalar>, word_register::first>();
    const auto* const factor = take<const double*, word_register::second>();
    const int size = take<int, word_register::whole>();
    __builtin_assume(__isGlobal(factor));
    correlate_in_place<LanePaths<Scalar>>(
        factor, size, [=](std::ptrdiff_t j) { return LanePaths<Scalar>(normals.load(j)); },
        [=](std::ptrdiff_t i, const LanePaths<Scalar>& z) { normals.store(i, z); });
}

template <class Scalar>
__device__ Scalar count_jumps(Scalar u) {
    return poisson_count(u, take<double, word_register::first>(),
                         take<double, word_register::second>());
}

}  // namespace cuda
}  // namespace optmc
