// The bumped positions whose finite differences, on the same draws, give a position's Greeks.
#pragma once

#include <array>
#include <span>

#include "optmc/position.hpp"
#include "pricing/paths/recipes.hpp"
#include "pricing/position/walk.hpp"

namespace optmc {

struct Bumps {
    std::array<Position, bump::count - 1> positions;  // in order from bump::spot_up
    std::array<double, greek_count> scales;           // each turns a difference into a Greek
    bool holds_dates;  // whether a bump of the maturity moves today, and not the dates
};

// A bump of no width gives a Greek of 0.
inline double one_over(double width) {
    return width == 0 ? 0 : 1 / width;
}

// Under Heston, the vol is the square root of today's variance.
double vol_of(const Position& position);
Position with_vol(Position position, double vol);

// The total vol that smooths the payoff's kink. Jumps are too rare to do so, and count only if
// there is no diffusion.
double smoothing_vol(const Position& position);

// The same as a distance in the spot, and never 0.
double spot_reach(const Position& position);

// The same for the move to the first date.
double first_move_of(const Position& position);

// False if the rate only discounts.
bool rate_moves_paths(const Position& position);

// `share` scales every bump, to show how the Greeks depend on their size.
Bumps bumps_of(const Position& position, Arithmetic arithmetic, double share = 1);

// Whether a correction changes the position's bumps.
bool changes_bumps(Correction correction, const Position& position);

// Gives every walk the unbumped barrier, so that a bump neither causes nor undoes a hit today.
void keep_todays_barrier_state(std::span<Walk> walks);

// For a digital whose last model price is normal, replaces each bumped walk with the unbumped one,
// weighted by its likelihood ratio. The differences are then likelihood-ratio estimators. Returns
// whether it did so.
bool prefer_likelihood_ratios(std::span<Walk> walks, int steps);

}  // namespace optmc
