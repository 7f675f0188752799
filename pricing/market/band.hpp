// Multiplies normals by a Cholesky factor, a band of rows at a time so that each is loaded less
// often.
#pragma once

#include <array>
#include <cstdint>

#include "rng/lanes/lanes.hpp"

namespace optmc {

inline constexpr int band_size = 8;

// Adds normals 0 to count - 1 to each row, in that order. Each normal has band_size weights.
template <Lanes Real, class Normal>
OPTMC_KERNEL void add_weighted(std::array<Real, band_size>& rows, const double* weights,
                               std::uint32_t count, Normal normal) {
    for (std::uint32_t j = 0; j < count; ++j, weights += band_size) {
        const Real z = normal(j);
        for (int i = 0; i < band_size; ++i) rows[i] = fma(all<Real>(weights[i]), z, rows[i]);
    }
}

// Replaces `size` independent normals with correlated ones. The factor is laid out by
// `banded` (correlation.hpp), last band first, so no normal is overwritten before its last use.
template <Lanes Real, class Normal, class Put>
OPTMC_KERNEL void correlate_in_place(const double* factor, int size, Normal normal, Put put) {
    for (int first = (size - 1) / band_size * band_size; first >= 0; first -= band_size) {
        const int end = min(size, first + int{band_size});
        std::array<Real, band_size> rows;
        for (int i = 0; i < band_size; ++i) rows[i] = Real{0};
        add_weighted(rows, factor, end, normal);
        factor += end * band_size;
        for (int i = 0; i < band_size; ++i) {
            if (first + i < end) put(first + i, rows[i]);
        }
    }
}

}  // namespace optmc
