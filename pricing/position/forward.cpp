#include "pricing/position/forward.hpp"

#include "pricing/with_fma.hpp"
#include "rng/math/exp.hpp"

namespace optmc {

namespace {

double yield_of(const Position& position) {
    return position.model == Model::black76 || position.model == Model::bachelier
               ? position.rate
               : position.foreign_rate.value_or(position.dividend);
}

}  // namespace

double carry_of(const Position& position) {
    return position.rate - yield_of(position);
}

ForwardTerms forward_terms(const Position& position) {
    const double yield = yield_of(position);
    const double discount = with_fma([&] { return exp(-position.rate * position.maturity); });
    const double yield_factor = with_fma([&] { return exp(-yield * position.maturity); });
    return {.sign = position.type == OptionType::call ? 1.0 : -1.0,
            .yield = yield,
            .discount = discount,
            .yield_factor = yield_factor,
            .asset = position.spot * yield_factor,
            .cash = position.strike * discount,
            .total_vol = position.vol * sqrt(position.maturity)};
}

}  // namespace optmc
