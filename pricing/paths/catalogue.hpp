// The list of every model and payoff. Nothing outside pricing/ names any of them.
#pragma once

#include <variant>

#include "pricing/models/bachelier.hpp"
#include "pricing/models/heston.hpp"
#include "pricing/models/lognormal.hpp"
#include "pricing/models/merton.hpp"
#include "pricing/payoffs/asian.hpp"
#include "pricing/payoffs/barrier.hpp"
#include "pricing/payoffs/digital.hpp"
#include "pricing/payoffs/geometric_asian.hpp"
#include "pricing/payoffs/lookback.hpp"
#include "pricing/payoffs/vanilla.hpp"

namespace optmc {

// The order is that of optmc::Model, whose first three values all map to Lognormal. The last has
// no name there. Model::local_vol is not among them, as no position alone can make it.
using AnyModel = std::variant<Lognormal, Bachelier, Heston, Merton, IndependentJumps>;

// The order is that of optmc::Payoff. Its later values are contracts (pricing/contracts/).
using AnyPayoff = std::variant<Vanilla, Digital, Asian, GeometricAsian, Barrier, Lookback>;

// Both make the constants of a valid position's model or payoff, which is not a contract.
AnyModel model_of(const Position& position, const Frame& frame, bool among_several = false);
AnyPayoff payoff_of(const Position& position, const Frame& frame);

bool is_logarithmic(Model model);

// The standard deviation at maturity of the natural log price or, under Bachelier, of the price.
double total_vol_of(const Position& position);

// The normals that the model draws in a step.
int normals_of(const AnyModel& model);

}  // namespace optmc
