// Recipes turn a path's draws into channels, which are the values whose means are wanted. Channel 0
// is the payoff, or a book's loss.
#pragma once

#include <variant>

#include "pricing/arithmetic.hpp"
#include "pricing/paths/european_greeks.hpp"

namespace optmc {

inline constexpr int greek_count = 5;
inline constexpr int max_channels = 4 + greek_count;

// What is estimated beside the payoff's mean, and how.
struct Estimation {
    bool greeks = false;
    bool antithetic = false;  // channels after the first are then averaged over each pair
    bool control_variate = false;
    Arithmetic arithmetic = newest_arithmetic;
    bool single_precision = false;
    bool can_draw_again = true;  // as a reverse pass must
};

// The general recipe, whose channels come from a path program (pricing/program/). They are of three
// kinds, in this order: the outputs, further estimators, and totals.
struct Programmed {
    Estimation estimation;
    int further = 0;  // Greeks by underlying
    int totals = 0;   // sums that need no standard error: a contract's faults and cash flows

    // The channel whose variance is the price's. After it come the control and the payoff less the
    // control, if there is a control variate, and then the Greeks.
    [[nodiscard]] int price_channel() const { return estimation.antithetic ? 1 : 0; }
    [[nodiscard]] int first_greek() const {
        return price_channel() + (estimation.control_variate ? 3 : 1);
    }
    [[nodiscard]] int outputs() const {
        return first_greek() + (estimation.greeks ? greek_count : 0);
    }
    [[nodiscard]] int first_total() const { return outputs() + further; }
};

struct RiskPlan;

// The recipe for risk. Separate stages (pricing/risk/) compute each scenario's loss, which then
// arrives here in place of the normals.
struct ScenarioLoss {
    static constexpr int channels = 1;

    const RiskPlan* plan;  // in the host's memory

    template <Lanes Real>
    [[nodiscard]] static OPTMC_KERNEL std::array<Real, channels> settle(const Real& loss) {
        return {loss};
    }
};

// Every recipe but Programmed needs only the sum of a path's normals.
using Recipe = std::variant<European, EuropeanGreeks, ScenarioLoss, Programmed>;

// How many channels a recipe has. Each count includes the one before.
struct ChannelCounts {
    int outputs = 1;    // at most max_channels; a self-check's witness covers these
    int estimated = 1;  // those that have a standard error
    int all = 1;
};

inline ChannelCounts channels_of(const Recipe& recipe) {
    return std::visit(
        []<class Kind>(const Kind& one) {
            if constexpr (std::is_same_v<Kind, Programmed>) {
                return ChannelCounts{one.outputs(), one.first_total(),
                                     one.first_total() + one.totals};
            } else {
                return ChannelCounts{Kind::channels, Kind::channels, Kind::channels};
            }
        },
        recipe);
}

}  // namespace optmc
