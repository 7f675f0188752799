// An upper bound on the loss of the contracts on one row of moves, which takes one look-up however
// many they are. A scenario whose bounds add up to less than every quantile is in no tail.
#pragma once

#include <array>
#include <limits>

#include "rng/lanes/lanes.hpp"

namespace optmc {

// The bound is piecewise linear in the move, over cells of equal width.
struct LossBound {
    static constexpr int cells = 63;

    double first_move;
    double cells_per_move;
    std::array<Pair<double>, cells> lines;  // each line's start, and its rise over the cell

    [[nodiscard]] OPTMC_KERNEL double at(double move) const {
        const double place = (move - first_move) * cells_per_move;
        if (place < 0 || place >= cells) return std::numeric_limits<double>::infinity();
        const int cell = static_cast<int>(place);
        return lines[cell].first + lines[cell].second * (place - cell);
    }
};

}  // namespace optmc
