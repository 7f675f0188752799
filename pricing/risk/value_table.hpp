// Reads a contract's value from a table in its spot's growth and its vol's move.
#pragma once

#include <array>

#include "rng/math/normal.hpp"

namespace optmc {

// The value is a parabola in the growth over each cell, through its ends and its middle, and a
// straight line beyond them all. At each of those nodes it is a polynomial in the vol's move, which
// is held to the range of the table. It is never below `least`.
struct ValueTable {
    // The cells' ends follow these numbers, and then each node's coefficients, the highest first.
    enum Head : int { cells, terms, middle_vol_move, per_vol_move, least, head_size };

    const double* numbers;

    [[nodiscard]] OPTMC_KERNEL double at(double growth, double vol_move) const {
        const int count = static_cast<int>(numbers[cells]);
        const int width = static_cast<int>(numbers[terms]);
        const double* const ends = numbers + head_size;
        int cell = 0;
        for (int left = count; left > 1; left -= left / 2)
            cell += growth >= ends[cell + left / 2] ? left / 2 : 0;

        const double u =
            min(max((vol_move - numbers[middle_vol_move]) * numbers[per_vol_move], -1.0), 1.0);
        const double* const node = ends + count + 1 + 2 * cell * width;
        double low = node[0];
        double middle = node[width];
        double high = node[2 * width];
        for (int i = 1; i < width; ++i) {
            low = fma(low, u, node[i]);
            middle = fma(middle, u, node[width + i]);
            high = fma(high, u, node[2 * width + i]);
        }
        const double t = (2 * growth - ends[cell] - ends[cell + 1]) / (ends[cell + 1] - ends[cell]);
        const double bend = (low + high) / 2 - middle;
        return max(fma(fma(bend, min(max(t, -1.0), 1.0), (high - low) / 2), t, middle),
                   numbers[least]);
    }

    template <Lanes Real>
    [[nodiscard]] OPTMC_KERNEL Real at_each(const Real& growth, const Real& vol_move) const {
        using Scalar = ScalarOf<Real>;
        std::array<Scalar, width_of<Real>> values;
        std::array<Scalar, width_of<Real>> vol_moves;
        store(values.data(), growth);
        store(vol_moves.data(), vol_move);
        for (int i = 0; i < width_of<Real>; ++i)
            values[i] = static_cast<Scalar>(at(values[i], vol_moves[i]));
        Real found;
        memcpy(static_cast<void*>(&found), values.data(), sizeof found);
        return found;
    }
};

// Two tables of a barrier option: for a price that has not touched the barrier, and for one that
// has. Given a move x, the way there reaches b with the chance 2^(-steepness b (b - x)), and a
// normal that all the barriers on an underlying share decides whether it did.
struct BarrierTables {
    // The first table follows these numbers, and the second begins at `touched`.
    enum Head : int { way_row, barrier_move, steepness, touched, head_size };

    const double* numbers;

    template <Lanes Real, class MoveOf>
    [[nodiscard]] OPTMC_KERNEL auto is_touched(const Real& move, MoveOf move_of) const {
        const double b = numbers[barrier_move];
        const Real power = (move - all<Real>(b)) * all<Real>(b * numbers[steepness]);
        const Real normal = move_of(static_cast<int>(numbers[way_row]));
        return exp2(min(max(power, Real{-2000}), Real{0})) >= upper_tail(b > 0 ? normal : -normal);
    }
};

}  // namespace optmc
