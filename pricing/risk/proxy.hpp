// Reads the value of a contract on several assets from a function that was fitted to it.
#pragma once

#include "pricing/market/band.hpp"

namespace optmc {

// The value is linear in the moves, plus a sum of w / sqrt(1 + r^2) over some points, where r is
// the scaled distance to one. The linear part is one more coordinate in that distance.
struct Proxy {
    enum Head : int { inputs, bands, constant, per_trend, head_size };
    // Each input has these numbers next. Then each band of points has their 1 + |point|^2, the
    // weights of each input in -2 (point . moves), and their w.
    enum Input : int { row, slope, scale, input_size };

    const double* numbers;

    template <Lanes Real, class MoveOf>
    [[nodiscard]] OPTMC_KERNEL Real at(MoveOf move_of) const {
        const auto count = static_cast<std::uint32_t>(numbers[inputs]);
        const double* const input = numbers + head_size;
        const auto move = [&](std::uint32_t i) OPTMC_LAMBDA {
            return move_of(static_cast<int>(input[i * input_size + row]));
        };
        Real trend{0};
        Real square{0};
        for (std::uint32_t i = 0; i < count; ++i) {
            const Real scaled = move(i) * all<Real>(input[i * input_size + scale]);
            square = fma(scaled, scaled, square);
            trend = fma(move(i), all<Real>(input[i * input_size + slope]), trend);
        }
        const Real along = trend * all<Real>(numbers[per_trend]);
        square = fma(along, along, square);

        Real value = trend + all<Real>(numbers[constant]);
        const double* band = input + count * input_size;
        for (int left = static_cast<int>(numbers[bands]); left > 0; --left) {
            std::array<Real, band_size> squares;
            for (int i = 0; i < band_size; ++i) squares[i] = square + all<Real>(band[i]);
            add_weighted(squares, band + band_size, count, move);
            band += (count + 1) * band_size;
            for (int i = 0; i < band_size; ++i)
                value = value + all<Real>(band[i]) / sqrt(squares[i]);
            band += band_size;
        }
        return value;
    }
};

}  // namespace optmc
