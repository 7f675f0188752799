// A position in the terms that Black-Scholes, Garman-Kohlhagen and Black-76 have in common.
#pragma once

#include "optmc/position.hpp"

namespace optmc {

struct ForwardTerms {
    double sign;          // +1 for a call, -1 for a put
    double yield;         // the asset's yield; for a future, which has no carry, the rate
    double discount;      // exp(-rate T)
    double yield_factor;  // exp(-yield T)
    double asset;         // today's value of the asset delivered at maturity
    double cash;          // today's value of the strike
    double total_vol;     // vol sqrt(T)
};

ForwardTerms forward_terms(const Position& position);

// The forward's growth rate per year.
double carry_of(const Position& position);

inline bool is_lognormal(Model model) {
    return model == Model::black_scholes || model == Model::garman_kohlhagen ||
           model == Model::black76;
}

inline bool is_lognormal_vanilla(const Position& position) {
    return is_lognormal(position.model) && position.payoff == Payoff::vanilla;
}

}  // namespace optmc
