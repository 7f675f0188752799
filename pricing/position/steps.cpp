#include "pricing/position/steps.hpp"

#include <algorithm>
#include <cmath>

#include "pricing/models/heston.hpp"

namespace optmc {
namespace {

constexpr double most_steps_for_wild_variance = 1024;  // Sobol has enough dimensions for these

std::uint32_t least_steps(const Position& position) {
    if (position.model != Model::heston) return 1;
    return static_cast<std::uint32_t>(least_heston_steps(position));
}

// A Brownian bridge takes the variance as constant over a step, so it needs finer steps.
double fineness(const Position& position) {
    return position.monitoring == Monitoring::continuous ? 4 : 1;
}

// The bias of a vanilla is about a tenth of xi^2 T / (the mean variance), over the steps squared.
double steps_for_wild_variance(const Position& position) {
    const double total_vol = Heston::total_vol(position);
    return total_vol > 0 ? fineness(position) * 10 * position.xi * position.maturity / total_vol
                         : 0;
}

}  // namespace

// A step must be short compared with 1 / kappa, for the variance's integral, and with 1 / xi, or
// the martingale correction may not exist.
double least_heston_steps(const Position& position) {
    const double least = 16 * fineness(position);
    const double a_year = std::max({least, 4 * position.kappa, 4 * position.xi});
    const double wild = std::min(steps_for_wild_variance(position), most_steps_for_wild_variance);
    return std::ceil(std::max({least, wild, a_year * position.maturity}));
}

double trapezoid_bias(const Position& position, double steps) {
    const double reversion = position.kappa * position.maturity / steps;
    return reversion * reversion / 12;
}

double reverting_share(const Position& position) {
    const double total_vol = Heston::total_vol(position);
    const double reverting = std::abs(position.v0 - position.theta) * position.maturity *
                             mean_decay(position.kappa * position.maturity);
    return total_vol > 0 ? reverting / (total_vol * total_vol) : 0;
}

// The constants are measured (docs/exotics.md). A bridge misses the skew within a step, which the
// correlation makes.
double heston_bias(const Position& position, double taken) {
    const double wild = steps_for_wild_variance(position);
    const double coarseness = wild / (10 * fineness(position) * taken);  // xi T / total vol, a step
    const double extra = position.monitoring == Monitoring::continuous ? std::abs(position.rho) / 2
                         : position.payoff == Payoff::digital          ? 0.03
                                                                       : 0;
    return std::min(0.001 * std::max(least_heston_steps(position), wild) / taken +
                        extra * coarseness +
                        trapezoid_bias(position, taken) * reverting_share(position) / 3,
                    1.0);
}

std::uint32_t steps_of(const Position& position) {
    return position.steps ? *position.steps : least_steps(position);
}

int model_steps_of(const Position& position) {
    return static_cast<int>(steps_of(position)) * substeps_of(position);
}

int substeps_of(const Position& position) {
    const std::uint32_t dates = steps_of(position);
    return static_cast<int>((least_steps(position) + dates - 1) / dates);
}

}  // namespace optmc
