// Which fields a model and a payoff use. Validation, the readers and the writers all ask here.
#pragma once

#include <optional>
#include <string>

#include "optmc/position.hpp"

namespace optmc {

// Of the fields that some positions do without.
struct Uses {
    bool vol;
    bool dividend;
    bool foreign_rate;
    bool variance;  // v0, kappa, theta, xi and rho
    bool jumps;     // jump_intensity, jump_mean and jump_vol
    bool strike;
    bool barrier;  // and barrier_type
    bool monitoring;
};

using Use = bool Uses::*;

constexpr Uses uses_of(Model model, Payoff payoff) {
    using enum Model;
    return {.vol = model != heston,
            .dividend = model == black_scholes || model == heston || model == merton,
            .foreign_rate = model == garman_kohlhagen,
            .variance = model == heston,
            .jumps = model == merton,
            .strike = payoff != Payoff::lookback,
            .barrier = payoff == Payoff::barrier,
            .monitoring = payoff == Payoff::barrier || payoff == Payoff::lookback};
}

// Whether the payoff is defined on dates, and so requires `steps`.
constexpr bool has_dates(Payoff payoff, std::optional<Monitoring> monitoring) {
    return payoff == Payoff::asian || payoff == Payoff::asian_geometric ||
           (uses_of({}, payoff).monitoring && monitoring == Monitoring::discrete);
}

// What settles a use, in words.
struct Decider {
    std::string kind;   // "model" or "payoff"
    std::string name;   // "black76"
    std::string users;  // "black-scholes, heston or merton"
};

Decider decider_of(Use use, Model model, Payoff payoff);

}  // namespace optmc
