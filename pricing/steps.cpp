#include "pricing/steps.hpp"

#include <algorithm>
#include <cmath>

namespace optmc {
namespace {

std::uint32_t least_steps(const Position& position) {
    if (position.model != Model::heston) return 1;
    return static_cast<std::uint32_t>(least_heston_steps(position));
}

}  // namespace

// A step is short beside 1 / kappa, for the variance's integral, and beside 1 / xi, without which
// the martingale correction may not exist. A bridge takes the variance as constant over its step.
double least_heston_steps(const Position& position) {
    const double least = position.monitoring == Monitoring::continuous ? 64 : 16;
    const double a_year = std::max({least, 4 * position.kappa, 4 * position.xi});
    return std::max(least, std::ceil(a_year * position.maturity));
}

std::uint32_t steps_of(const Position& position) {
    return position.steps ? *position.steps : least_steps(position);
}

int substeps_of(const Position& position) {
    const std::uint32_t dates = steps_of(position);
    return static_cast<int>((least_steps(position) + dates - 1) / dates);
}

}  // namespace optmc
