#include "pricing/position/caveats.hpp"

#include <fmt/format.h>

#include <cmath>
#include <limits>

#include "pricing/position/prepare.hpp"
#include "pricing/position/steps.hpp"

namespace optmc::caveats {
namespace {

// The time at which Heston's E[S^2] becomes infinite (Andersen and Piterbarg, 2007).
double explosion_time(const Position& position) {
    const double push = 2 * position.rho * position.xi - position.kappa;
    const double discriminant = push * push - 2 * position.xi * position.xi;
    const double root = std::sqrt(std::abs(discriminant));
    if (discriminant < 0) return 2 * std::atan2(root, push) / root;
    return push > 0 ? 2 * std::atanh(root / push) / root : std::numeric_limits<double>::infinity();
}

}  // namespace

std::optional<Diagnostic> infinite_variance(const Position& position) {
    const bool capped = position.payoff == Payoff::digital ||
                        position.barrier_type == BarrierType::up_out ||
                        (position.type == OptionType::put && position.payoff != Payoff::lookback);
    if (position.model != Model::heston || capped) return std::nullopt;
    const double years = explosion_time(position);
    if (!(years < position.maturity)) return std::nullopt;
    return Diagnostic{
        .code = "untrusted-error",
        .message = fmt::format("the error bar cannot be trusted: under these heston terms the "
                               "asset's variance is infinite from {:.3g} years on",
                               years)};
}

// Where a closed form shows that the price is right, no rule of thumb is needed.
std::optional<Diagnostic> step_bias(const Position& position, int steps, const Valuation& found) {
    if (position.model != Model::heston || !found.std_error || found.price == 0)
        return std::nullopt;
    const double bias = heston_bias(position, steps) * found.payoff.stdev.value_or(0);
    if (bias <= 2 * *found.std_error || std::abs(found.z_score.value_or(3)) < 3)
        return std::nullopt;
    return Diagnostic{
        .code = "step-bias",
        .field = "steps",
        .message = fmt::format("{} steps of the heston model may leave a bias of about {:.2g}% of "
                               "the price, which exceeds the standard error: more steps reduce it",
                               steps, 100 * bias / std::abs(found.price))};
}

std::optional<Diagnostic> zero_vol(const Position& position, bool among_several) {
    if (position.maturity == 0 || price_deviation(position) != 0) return std::nullopt;
    const bool heston = position.model == Model::heston;
    return Diagnostic{
        .code = "zero-vol",
        .field = heston ? "v0" : "vol",
        .message = fmt::format("{}, so {}: check that 0 does not stand for a missing value",
                               heston ? "v0 is 0 and the variance stays there" : "vol is 0",
                               among_several ? "its price is certain" : "every path is the same")};
}

std::optional<Diagnostic> settled_barrier(const Position& position) {
    if (Barrier::is_hit_today(position)) {
        return Diagnostic{
            .code = "barrier-hit",
            .field = "barrier",
            .message = fmt::format(
                "the spot {} is at or past the barrier {}, so the option is already knocked {}",
                position.spot, position.barrier, Barrier::knocks_in(position) ? "in" : "out")};
    }
    if (!Barrier::is_worthless(position)) return std::nullopt;
    return Diagnostic{.code = "never-pays",
                      .field = "barrier",
                      .message = fmt::format("the option can never pay: the barrier {} knocks it "
                                             "out before it passes the strike {}",
                                             position.barrier, position.strike)};
}

}  // namespace optmc::caveats
