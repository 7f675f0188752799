// A cash-or-nothing option: it pays 1 if the last price is beyond the strike.
#pragma once

#include <numbers>

#include "pricing/payoffs/vanilla.hpp"

namespace optmc {

// The distribution of the last model price, where that is normal.
struct Gaussian {
    double mean;
    double variance;
};

// The ratio of one Gaussian's density to another's at a model price: 2^(a + b x + c x^2), where x
// is the distance from the other's mean.
struct LikelihoodRatio {
    double mean;
    double a;
    double b;
    double c;

    static LikelihoodRatio of(const Gaussian& one, const Gaussian& other) {
        using std::numbers::log2e;
        const double shift = one.mean - other.mean;
        return {
            .mean = other.mean,
            .a = (log2(other.variance / one.variance) - shift * shift / one.variance * log2e) / 2,
            .b = shift / one.variance * log2e,
            .c = (1 / other.variance - 1 / one.variance) / 2 * log2e};
    }

    template <Lanes Real>
    [[nodiscard]] Real at(const Real& model_price) const {
        const Real x = model_price - all<Real>(mean);
        const Real power = fma(fma(all<Real>(c), x, all<Real>(b)), x, all<Real>(a));
        return select(magnitude(power) > Real{0}, exp2(power), Real{1});  // exact in single too
    }
};

struct Digital : PayoffDefaults {
    static constexpr bool pays_cash = true;

    double model_strike;
    double sign;
    // For Greeks. A bump moves few paths across the strike, but changes every path's likelihood.
    bool reweighted;
    LikelihoodRatio ratio;

    static Digital of(const Position& position, const Frame& frame) {
        return {{}, frame.model_price(position.strike), sign_of(position), false, {}};
    }

    template <Lanes Real>
    [[nodiscard]] Real settle(const Real& /*memory*/, const Quote<Real>& last) const {
        const Real beyond = (last.model_price - all<Real>(model_strike)) * all<Real>(sign);
        return select(beyond > Real{0}, reweighted ? ratio.at(last.model_price) : Real{1}, Real{0});
    }
};

}  // namespace optmc
