// The outline of every path program. It walks the trade over a path's draws and then, for Greeks,
// each bumped copy of it over the same draws. The channels follow from their outcomes.
#pragma once

#include <array>
#include <functional>

#include "pricing/paths/recipes.hpp"
#include "pricing/program/recorder.hpp"

namespace optmc {

// The walks of a trade on one asset.
namespace bump {
enum Walk {
    none,
    spot_up,
    spot_down,
    vol_up,
    vol_down,
    longer,
    shorter,
    rate_up,
    rate_down,
    count
};
}

// The differences that give delta, gamma, vega, theta and rho. outcome(walk) is that walk's.
template <class OutcomeOf>
auto differences(OutcomeOf outcome) {
    using namespace bump;
    const auto value = outcome(none);
    const auto up = outcome(spot_up);
    const auto down = outcome(spot_down);
    return std::array{up - down, (up - value) - (value - down), outcome(vol_up) - outcome(vol_down),
                      outcome(shorter) - outcome(longer), outcome(rate_up) - outcome(rate_down)};
}

struct WalkResult {
    Traced outcome;
    Traced control;  // only the first walk's is used, and only with a control variate
};

using Outcomes = std::function<Traced(int walk)>;

// Records `count` walks and the recipe's outputs. For Greeks, greeks_of gives their channels.
void record_walks(Recorder& recorder, const Programmed& recipe, int count,
                  const std::function<WalkResult(int walk)>& walk,
                  const std::function<std::array<Traced, greek_count>(const Outcomes&)>& greeks_of);

// Records a loop over the dates, in `rows` runs of like ones; see Recorder::repeat. A lone date
// needs no loop.
void record_dates(Recorder& recorder, std::size_t dates, std::size_t rows,
                  const std::function<int(std::size_t row)>& body);

}  // namespace optmc
