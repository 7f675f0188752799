// A dot product in a fixed order, which any compiler may vectorise without changing its bits.
#pragma once

#include <array>
#include <cstddef>

namespace optmc {

inline double dot(const double* a, const double* b, std::size_t count) {
    constexpr std::size_t ways = 8;
    std::array<double, ways> sums{};
    std::size_t i = 0;
    for (; i + ways <= count; i += ways) {
#pragma GCC unroll 8
        for (std::size_t way = 0; way < ways; ++way) sums[way] += a[i + way] * b[i + way];
    }
    double total = 0;
    for (; i < count; ++i) total += a[i] * b[i];
    for (const double sum : sums) total += sum;
    return total;
}

}  // namespace optmc
