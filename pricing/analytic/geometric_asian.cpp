// The geometric average of a lognormal asset over the dates is lognormal too, so Black prices it.
#include <cmath>

#include "pricing/analytic/black.hpp"
#include "pricing/analytic/formulas.hpp"

namespace optmc::analytic {

double geometric_asian_price(const Position& position, double elapsed) {
    ForwardTerms terms = forward_terms(position);
    const std::uint32_t dates = position.steps.value();
    const double mean_date = share_now((dates + 1.0) / (2.0 * dates), position, elapsed);
    const double last_variance = terms.total_vol * terms.total_vol;

    // The mean and the variance of log(average / spot).
    const double mean = (total_carry(position, terms) - last_variance / 2) * mean_date;
    const double variance =
        last_variance * share_now(variance_share_of_average(dates), position, elapsed);

    terms.asset = terms.discount * position.spot * std::exp(mean + variance / 2);
    terms.total_vol = std::sqrt(variance);
    return black_price(terms);
}

}  // namespace optmc::analytic
