#include "pricing/analytic/implied.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "pricing/analytic/implied_total_vol.hpp"
#include "pricing/analytic/normal.hpp"
#include "pricing/position/forward.hpp"

namespace optmc {
namespace {

// There is no vol if the rounding of the premium and of the forward could move it by more.
constexpr double most_doubt_in_vol = 1e-8;

ImpliedVol no_vol(std::string_view why) {
    return {.vol = std::nullopt, .why_none = why};
}

std::string_view fault_of_terms(const Position& position, double premium) {
    const bool is_normal = position.model == Model::bachelier;
    if (position.payoff != Payoff::vanilla) return "only a vanilla has an implied vol";
    if (position.exercise != Exercise::european) return "the exercise is not european";
    if (!is_lognormal(position.model) && !is_normal)
        return "the model is not black-scholes, garman-kohlhagen, black76 or bachelier";
    if (!std::isfinite(premium)) return "the premium is not a finite number";
    if (premium < 0) return "the premium is negative";
    if (!(position.maturity > 0)) return "the option has no time left";
    if (!std::isfinite(position.spot + position.strike))
        return "the spot or the strike is not a finite number";
    if (!is_normal && !(position.spot > 0 && position.strike > 0))
        return "the spot or the strike is not above 0";
    if (!((std::abs(position.rate) + std::abs(carry_of(position))) * position.maturity < 300))
        return "the rate or the yield is out of range";
    return {};
}

}  // namespace

ImpliedVol implied_vol(const Position& position, double premium) {
    if (const auto fault = fault_of_terms(position, premium); !fault.empty()) return no_vol(fault);
    const bool is_normal = position.model == Model::bachelier;
    const ForwardTerms terms = forward_terms(position);
    const double gain = terms.sign * (terms.asset - terms.cash);
    const double time_value = premium - std::max(gain, 0.0);
    constexpr double epsilon = std::numeric_limits<double>::epsilon();
    const double legs = std::abs(terms.asset) + std::abs(terms.cash);
    const double rounding = epsilon * (premium + (gain > 0 ? legs : 0));
    if (time_value < -rounding) return no_vol("the premium is below the intrinsic value");

    // By parity, the time value is the price of the option that is out of the money.
    const double scale =
        is_normal ? terms.discount : std::sqrt(terms.asset) * std::sqrt(terms.cash);
    if (time_value <= rounding || time_value / scale < std::numeric_limits<double>::min())
        return no_vol("the premium has no time value");
    const double distance = is_normal ? std::abs(position.spot - position.strike)
                                      : std::abs(std::log(terms.asset / terms.cash));
    const double log_price = std::log(time_value / scale);
    if (!is_normal &&
        (premium >= (terms.sign > 0 ? terms.asset : terms.cash) || !(log_price < -distance / 2))) {
        return no_vol(terms.sign > 0 ? "the premium is not below the value of the asset"
                                     : "the premium is not below the discounted strike");
    }
    const double total_vol = is_normal ? analytic::bachelier_total_vol(distance, log_price)
                                       : analytic::black_total_vol(distance, log_price);

    const double root_time = std::sqrt(position.maturity);
    const double vol = total_vol / root_time;
    const double h = distance / total_vol;
    const double t = is_normal ? 0 : total_vol / 2;
    const double vega = scale * root_time * analytic::peak_density * std::exp(-(h * h + t * t) / 2);
    const double doubt = rounding + epsilon * time_value * (2 + std::abs(log_price));
    if (!std::isfinite(vol) || doubt > most_doubt_in_vol * std::max(vol, 1.0) * vega)
        return no_vol("the premium is too near its bound to tell the vol");
    return {.vol = vol, .why_none = {}};
}

}  // namespace optmc
