// A cash-or-nothing option on a lognormal asset.
#include <cmath>

#include "pricing/analytic/formulas.hpp"
#include "pricing/analytic/normal.hpp"

namespace optmc::analytic {

double digital_price(const ForwardTerms& terms) {
    const double s = terms.total_vol;
    const double mean = std::log(terms.asset / terms.cash) - s * s / 2;  // of log(S_T / K)
    return terms.discount * chance_positive(terms.sign * mean, s);
}

}  // namespace optmc::analytic
