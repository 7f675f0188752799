// Merton's jump diffusion: given the number of jumps, the last price is lognormal.
#include <cmath>

#include "pricing/analytic/formulas.hpp"
#include "pricing/analytic/normal.hpp"

namespace optmc::analytic {
namespace {

// The mean of f(N) for a Poisson N and an f within 0 to 1. The weights start from 1 at the mode, as
// exp(-mean) may underflow.
template <class Function>
double poisson_mean(double mean, const Function& f) {
    constexpr double negligible = 1e-30;
    const int mode = static_cast<int>(mean);
    double sum = 0;
    double weights = 0;
    const auto add = [&](int n, double weight) {
        sum += weight * f(n);
        weights += weight;
    };
    double weight = 1;
    for (int n = mode; weight > negligible; ++n) {
        add(n, weight);
        weight *= mean / (n + 1);
    }
    weight = 1;
    for (int n = mode; n > 0 && weight > negligible; --n) {
        weight *= n / mean;
        add(n - 1, weight);
    }
    return sum / weights;
}

}  // namespace

double merton_price(const Position& position) {
    const ForwardTerms terms = forward_terms(position);
    const double jumps = position.jump_intensity * position.maturity;
    const double jump_variance = position.jump_vol * position.jump_vol;
    // The logarithm of the mean factor by which one jump multiplies the price.
    const double log_growth = position.jump_mean + jump_variance / 2;
    const double no_jump = std::log(terms.asset / terms.cash) - jumps * std::expm1(log_growth);

    const auto odds = [&](double mean_jumps, double tilt) {
        return poisson_mean(mean_jumps, [&](int n) {
            const double variance = terms.total_vol * terms.total_vol + n * jump_variance;
            const double mean = no_jump + n * log_growth + tilt * variance;
            return chance_positive(terms.sign * mean, std::sqrt(variance));
        });
    };
    const double cash_odds = odds(jumps, -0.5);
    if (position.payoff == Payoff::digital) return terms.discount * cash_odds;
    return exchange_price(terms, odds(jumps * std::exp(log_growth), 0.5), cash_odds);
}

}  // namespace optmc::analytic
