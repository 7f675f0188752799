// Bachelier's closed forms. The last price is normal, and so is the average over the dates.
#include <cmath>

#include "pricing/analytic/formulas.hpp"
#include "pricing/analytic/normal.hpp"

namespace optmc::analytic {

double bachelier_price(const Position& position, double elapsed) {
    const ForwardTerms terms = forward_terms(position);
    const std::uint32_t dates = position.payoff == Payoff::asian ? position.steps.value() : 1;
    const double s =
        terms.total_vol * std::sqrt(share_now(variance_share_of_average(dates), position, elapsed));
    const double gain = terms.sign * (position.spot - position.strike);
    const double odds = chance_positive(gain, s);
    if (position.payoff == Payoff::digital) return terms.discount * odds;
    const double spread = s == 0 ? 0 : s * normal_density(gain / s);
    return terms.discount * (gain * odds + spread);
}

}  // namespace optmc::analytic
