#include "pricing/american/exact.hpp"

#include <algorithm>

#include "pricing/analytic/normal.hpp"
#include "rng/math/normal.hpp"

namespace optmc::american {
namespace {

// Until a perpetual option is exercised, its value is a power of the price (Merton, 1973).
struct Perpetual {
    double speed;  // at which the logarithm of the price nears the boundary, in the value's measure
    double power;
    double boundary;
};

Perpetual perpetual_of(const Option& option) {
    const Period& period = option.periods.front();
    const double variance = option.vol * option.vol;
    const double drift = period.rate - period.yield - variance / 2;
    const double speed = sqrt(drift * drift + 2 * period.rate * variance);
    const double power = option.sign * drift > 0 ? 2 * period.rate / (option.sign * speed + drift)
                                                 : (option.sign * speed - drift) / variance;
    return {speed, power, option.strike * power / (power - 1)};
}

}  // namespace

bool is_held_to_expiry(const Option& option) {
    bool has_had_right = false;
    for (const Period& period : option.periods) {
        if (period.is_open) has_had_right = true;
        const bool gains = option.may_gain_in(period) || (option.sign > 0 && period.dividend > 0);
        if (has_had_right && gains) return false;
        if (period.ends_on_date) has_had_right = true;
    }
    return true;
}

Value european_value(const Option& option) {
    double interest = 0;
    double yield = 0;
    for (const Period& period : option.periods) {
        interest += period.rate * period.years;
        yield += period.yield * period.years;
    }
    const double pure_spot = option.spot - option.escrow();
    const double total_vol = option.vol * sqrt(option.maturity());
    const double d1 =
        (ln(pure_spot / option.strike) + interest - yield) / total_vol + total_vol / 2;
    const double sign = option.sign;
    const double yield_factor = exp(-yield);
    const double delta = sign * yield_factor * upper_tail(-sign * d1);
    const double cash = sign * option.strike * exp(-interest) * upper_tail(sign * (total_vol - d1));
    const double density = analytic::peak_density * bell(normal_distance(d1));
    return {.price = max(delta * pure_spot - cash, 0.0),
            .delta = delta,
            .gamma = yield_factor * density / total_vol / pure_spot};
}

// Exercise at the perpetual boundary loses only the paths that have not reached it by expiry.
bool is_as_good_as_perpetual(const Option& option) {
    const Period& period = option.periods.front();
    const double earned = option.sign > 0 ? period.yield : period.rate;
    if (!option.is_plain() || earned < 1e-4 || option.strike == 0) return false;
    const auto [speed, power, boundary] = perpetual_of(option);
    const double distance = option.sign * ln(boundary / option.spot);
    const double margin = (speed * period.years - distance) / (option.vol * sqrt(period.years));
    return distance <= 0 || (margin > 0 && upper_tail(margin) * perpetual_value(option).price <
                                               1e-6 * min(option.strike, option.spot));
}

Value perpetual_value(const Option& option) {
    const auto [speed, power, boundary] = perpetual_of(option);
    if (option.sign * (option.spot - boundary) >= 0)
        return {option.sign * (option.spot - option.strike), option.sign, 0, true};
    const double price = option.sign * (boundary - option.strike) *
                         exp(max(power * ln(option.spot / boundary), -600.0));
    const double delta = power * price / option.spot;
    return {price, delta, (power - 1) * delta / option.spot};
}

Value certain_value(const Option& option) {
    Value best;
    double price = option.spot;
    double discount = 1;
    double slope = 1;  // of the price, by the spot
    const auto consider = [&](double interest, double growth, bool is_today) {
        const double weight = option.sign * discount * exp(-interest);
        const double value = weight * (price * exp(growth) - option.strike);
        if (value > best.price) best = {value, weight * slope * exp(growth), 0, is_today};
    };
    for (const Period& period : option.periods) {
        const double carry = period.rate - period.yield;
        if (period.is_open) {
            consider(0, 0, &period == option.periods.data());
            consider(period.rate * period.years, carry * period.years, false);
            // In between, the value is level where the yield equals the interest on the strike.
            const double rise = period.rate * option.strike / (period.yield * price);
            const double wait = rise > 1e-300 && rise < 1e300 ? ln(rise) / carry : 0;
            if (wait > 0 && wait < period.years) consider(period.rate * wait, carry * wait, false);
        }
        const double growth = exp(carry * period.years);
        discount *= exp(-period.rate * period.years);
        price = max(price * growth - period.dividend, 0.0);
        slope = price > 0 ? slope * growth : 0;
        if (period.ends_on_date) consider(0, 0, false);
    }
    return best;
}

}  // namespace optmc::american
