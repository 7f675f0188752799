// What may be wrong with a position's Greeks that the spread of their samples cannot show.
#pragma once

#include <array>

#include "optmc/result.hpp"
#include "pricing/analytic/black.hpp"
#include "pricing/paths/prepared.hpp"

namespace optmc {

inline constexpr std::array each_greek{&Greeks::delta, &Greeks::gamma, &Greeks::vega,
                                       &Greeks::theta, &Greeks::rho};

// Each figure is in the Greek's own unit.
struct GreekLimits {
    double bias = 0;      // that the bump leaves; a power of two, so that libm hardly matters
    double rounding = 0;  // over the precision's epsilon
    RareEvent kink{};     // a path on which the payoff's slope changes within the bump
    RareEvent cliff{};    // a path on which the payoff, or the price, jumps within the bump
};

// The size of each Greek of such an option near the money. A doubt is weighed against it.
GreekValues usual_greeks(const Position& position);

// For a position whose Greeks come from bumps. `found` is what they gave.
std::array<GreekLimits, greek_count> greek_limits(const Position& position, Arithmetic arithmetic,
                                                  const Prepared& prepared, const Valuation& found);

}  // namespace optmc
