// Recipes turn a path's draws into channels, which are the values whose means are wanted. Channel 0
// is the payoff, which is never negative, or a book's loss.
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
};

// The general recipe. It runs a Walk (walk.hpp) for the position and, for Greeks, eight bumped ones
// on the same draws.
struct Walked {
    enum Bump { none, spot_up, spot_down, vol_up, vol_down, longer, shorter, rate_up, rate_down };
    static constexpr int most_walks = rate_down + 1;

    Estimation estimation;

    [[nodiscard]] OPTMC_KERNEL int walks() const { return estimation.greeks ? most_walks : 1; }

    // The channel whose variance is the price's. After it come the control and the payoff less the
    // control, if there is a control variate, and then the Greeks.
    [[nodiscard]] OPTMC_KERNEL int price_channel() const { return estimation.antithetic ? 1 : 0; }
    [[nodiscard]] OPTMC_KERNEL int first_greek() const {
        return price_channel() + (estimation.control_variate ? 3 : 1);
    }
    [[nodiscard]] OPTMC_KERNEL int channels() const {
        return first_greek() + (estimation.greeks ? greek_count : 0);
    }

    // Calls emit(channel, value) for each channel. payoff(bump) gives that walk's payoff.
    template <Lanes Real, class PayoffOf, class Emit>
    OPTMC_KERNEL void each_channel(PayoffOf payoff, const Real& control, Emit emit) const {
        const Real value = payoff(none);
        emit(0, value);
        if (estimation.antithetic) emit(1, value);
        if (estimation.control_variate) {
            emit(price_channel() + 1, control);
            emit(price_channel() + 2, value - control);
        }
        if (estimation.greeks) {
            emit(first_greek(), payoff(spot_up) - payoff(spot_down));
            emit(first_greek() + 1, (payoff(spot_up) - value) - (value - payoff(spot_down)));
            emit(first_greek() + 2, payoff(vol_up) - payoff(vol_down));
            emit(first_greek() + 3, payoff(shorter) - payoff(longer));
            emit(first_greek() + 4, payoff(rate_up) - payoff(rate_down));
        }
    }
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

// Every recipe but Walked needs only the sum of a path's normals.
using Recipe = std::variant<European, EuropeanGreeks, ScenarioLoss, Walked>;

inline int channels_of(const Recipe& recipe) {
    return std::visit(
        []<class Kind>(const Kind& one) {
            if constexpr (std::is_same_v<Kind, Walked>) {
                return one.channels();
            } else {
                return Kind::channels;
            }
        },
        recipe);
}

// Whether the outcome only rises or only falls with the sum of a path's normals.
inline bool is_monotone(const Recipe& recipe) {
    return std::holds_alternative<European>(recipe) ||
           std::holds_alternative<EuropeanGreeks>(recipe);
}

// A monotone recipe's outcome for a sum of normals, signed so that the outcome rises with `sum`.
inline double monotone_outcome(const Recipe& recipe, double sum) {
    const European* plain = std::get_if<European>(&recipe);
    const European& option = plain != nullptr ? *plain : std::get<EuropeanGreeks>(recipe);
    return option.payoff(option.spot(option.sign * sum));
}

}  // namespace optmc
