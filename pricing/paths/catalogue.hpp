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

// The order is that of optmc::Model, whose first three values all map to Lognormal.
using AnyModel = std::variant<Lognormal, Bachelier, Heston, Merton>;

// The order is that of optmc::Payoff.
using AnyPayoff = std::variant<Vanilla, Digital, Asian, GeometricAsian, Barrier, Lookback>;

// std::visit, without the table of functions that a GPU cannot have. All the paths of a warp or a
// SIMD register take the same branch, so one kernel serves every pair of model and payoff.
template <std::size_t Index = 0, class Variant, class Visit>
OPTMC_KERNEL void visit_inline(const Variant& variant, Visit visit) {
    if constexpr (Index + 1 == std::variant_size_v<Variant>) {
        visit(*std::get_if<Index>(&variant));
    } else if (const auto* chosen = std::get_if<Index>(&variant)) {
        visit(*chosen);
    } else {
        visit_inline<Index + 1>(variant, visit);
    }
}

}  // namespace optmc
