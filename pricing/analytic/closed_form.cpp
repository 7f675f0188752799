#include "pricing/analytic/closed_form.hpp"

namespace optmc {

std::optional<double> closed_form_price(const Position& position) {
    if (!is_lognormal_vanilla(position)) return std::nullopt;
    return black_price(forward_terms(position));
}

std::optional<GreekValues> closed_form_greeks(const Position& position) {
    if (!is_lognormal_vanilla(position)) return std::nullopt;
    return black_greeks(position, forward_terms(position));
}

}  // namespace optmc
