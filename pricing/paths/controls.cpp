#include "pricing/paths/controls.hpp"

#include "pricing/position/forward.hpp"
#include "pricing/risk/leg.hpp"

namespace optmc {
namespace {

// The forward price at a date. Every model's scheme has exactly this mean.
double forward_at(double years, const Position& position, const Frame& frame) {
    return frame.price(position.spot) * exp(frame.carry * years);
}

KnownControl mean_price(const Position& position, const Frame& frame) {
    double sum = 0;
    for (int date = 1; date <= frame.dates; ++date) {
        sum += forward_at(position.maturity * date / frame.dates, position, frame);
    }
    return {.payoff = MeanPrice{{}, 1.0 / frame.dates}, .mean = sum / frame.dates};
}

// Over n dates, the average log price has the drift of a time t = T (n + 1) / 2n, and the variance
// of a time t (2n + 1) / 3n.
KnownControl geometric(const Vanilla& option, const Position& position, const Frame& frame) {
    const double n = frame.dates;
    const double years = position.maturity * (n + 1) / (2 * n);
    const double drag = position.vol * position.vol * years;
    const double variance = drag * (2 * n + 1) / (3 * n);
    const double forward =
        forward_at(years, position, frame) * exp(max((variance - drag) / 2, -600.0));
    return {.payoff = GeometricAsian{{}, option, 1 / n},
            .mean = mean_of(option, forward, sqrt(variance))};
}

}  // namespace

double mean_of(const Vanilla& option, double forward, double total_vol) {
    if (option.strike == 0) return option.on(forward);
    const double log_moneyness = ln(max(forward / option.strike, 0x1p-1000));
    return Leg::lognormal(option.sign, forward, option.strike, log_moneyness, total_vol)
        .value_now();
}

KnownControl known_control(Control wanted, const Position& position, const Frame& frame) {
    const bool lognormal = is_lognormal(position.model);
    if (wanted == Control::geometric_mean || wanted == Control::geometric_option) {
        if (!lognormal) return mean_price(position, frame);
        const Vanilla whole{{}, 0, 1};
        return geometric(wanted == Control::geometric_mean ? whole : Vanilla::of(position, frame),
                         position, frame);
    }
    const double forward = forward_at(position.maturity, position, frame);
    if (wanted == Control::last_price || !lognormal)
        return {.payoff = LastPrice{}, .mean = forward};
    const Vanilla option = Vanilla::of(position, frame);
    return {.payoff = option,
            .mean = mean_of(option, forward, position.vol * sqrt(position.maturity))};
}

}  // namespace optmc
