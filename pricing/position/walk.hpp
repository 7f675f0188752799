// A position, or one bump of it, as a model and a payoff with their constants; and its program.
#pragma once

#include <optional>
#include <span>

#include "pricing/paths/catalogue.hpp"
#include "pricing/paths/controls.hpp"
#include "pricing/paths/walks.hpp"

namespace optmc {

struct Walk {
    AnyModel model;
    AnyModel
        first_model;  // takes the steps to the first date, which theta's bumps lengthen or shorten
    AnyPayoff payoff;
    ModelState<double> today;
    double weight;  // scales the payoff: this discount factor over the unbumped position's
};

// What all of a position's walks have in common.
struct WalkPlan {
    Programmed recipe;
    std::optional<AnyControl> control;
    int dates = 1;
    int substeps = 1;  // from one date to the next
};

// The walks are in the order of bump::Walk.
Recording record_position(const WalkPlan& plan, std::span<const Walk> walks);

}  // namespace optmc
