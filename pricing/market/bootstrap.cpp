// Solves for each pillar's zero rate by bisection, given the pillars before it.
#include "pricing/market/bootstrap.hpp"

#include <algorithm>

#include "pricing/market/rates.hpp"
#include "rng/math/exp.hpp"
#include "rng/math/log.hpp"

namespace optmc {
namespace {

double bond_price(const Rates& rates, double maturity, double yield) {
    double price = exp(-rates.integral(maturity));
    for (int period = 0; maturity - period / 2.0 > 0; ++period) {
        const double time = maturity - period / 2.0;
        const double coupon = time >= 0.5 ? yield / 2 : exp(2 * time * ln(1 + yield / 2)) - 1;
        price += coupon * exp(-rates.integral(time));
    }
    return price;
}

}  // namespace

double zero_rate_of_discount(double time, double discount) {
    return 0 - ln(discount) / time;
}

bool add_par_pillar(Curve& curve, double time, double yield) {
    if (!(yield > -1)) return false;
    const double last_time = curve.times.empty() ? 0 : curve.times.back();
    const double last_integral = curve.times.empty() ? 0 : curve.rates.back() * last_time;
    Curve longer = curve;
    longer.times.push_back(time);
    longer.rates.push_back(0);
    const auto is_above_par = [&](double integral) {
        longer.rates.back() = integral / time;
        return bond_price(Rates{longer}, time, yield) > 1;
    };
    double low = std::max(last_integral - 5 * (time - last_time), -99.0);
    double high = std::min(last_integral + 5 * (time - last_time), 99.0);
    if (!is_above_par(low) || is_above_par(high)) return false;
    for (int halving = 0; halving < 64; ++halving) {
        const double middle = (low + high) / 2;
        (is_above_par(middle) ? low : high) = middle;
    }
    curve = longer;
    return true;
}

}  // namespace optmc
