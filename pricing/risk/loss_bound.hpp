// A bound on what one underlying's contracts lose, which takes one step to read however many they
// are. A scenario whose ceilings add up to less than every quantile is in no tail.
#pragma once

#include <array>
#include <limits>

#include "rng/lanes/lanes.hpp"

namespace optmc {

// A straight line over each of some equal cells of the move.
struct LossBound {
    static constexpr int cells = 63;

    double first_move;
    double cells_per_move;
    std::array<Pair<double>, cells> lines;  // each one's start, and its rise over the cell

    [[nodiscard]] OPTMC_KERNEL double at(double move) const {
        const double place = (move - first_move) * cells_per_move;
        if (place < 0 || place >= cells) return std::numeric_limits<double>::infinity();
        const int cell = static_cast<int>(place);
        return lines[cell].first + lines[cell].second * (place - cell);
    }
};

}  // namespace optmc
