#include "pricing/market/forwards.hpp"

#include "rng/math/exp.hpp"

namespace optmc {

double Forwards::growth(double time) const {
    return (rate.integral(time) - rate.integral(today)) -
           (yield.integral(time) - yield.integral(today));
}

double Forwards::discount(double time) const {
    return exp(rate.integral(today) - rate.integral(time));
}

double Forwards::dividends_after(double time) const {
    double value = 0;
    const double until = dividends.empty() ? 0 : growth(time);
    for (const CashDividend& dividend : dividends) {
        if (dividend.time > time + same_time)
            value += dividend.amount * exp(until - growth(dividend.time));
    }
    return value;
}

double Forwards::pure_spot() const {
    double pure = spot;
    for (const CashDividend& dividend : dividends)
        pure -= dividend.amount * exp(-growth(dividend.time));
    return pure;
}

double Forwards::forward(double time) const {
    return pure_spot() * exp(growth(time)) + dividends_after(time);
}

}  // namespace optmc
