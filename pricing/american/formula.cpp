#include "pricing/american/formula.hpp"

#include <algorithm>
#include <cmath>

#include "pricing/american/exact.hpp"
#include "pricing/american/fixed_point.hpp"
#include "pricing/american/lattice.hpp"
#include "rng/lanes/lanes.hpp"

namespace optmc::american {
namespace {

// A total vol below this adds less than 1e-6 of the strike.
constexpr double least_total_vol = 2e-6;

// One method, chosen once for an option and its bumps, so that its errors cancel in differences.
class Method {
public:
    explicit Method(const Option& option) {
        const bool is_random = option.vol * sqrt(option.maturity()) >= least_total_vol;
        const bool is_linear = option.strike == 0 && (option.sign < 0 || !option.has_dividends());
        const bool has_black_price = option.strike > 0 && !(option.drops && option.has_dividends());
        if (!is_random || is_linear) {
            exact_ = certain_value;
        } else if (has_black_price && is_held_to_expiry(option)) {
            exact_ = european_value;
        } else if (is_as_good_as_perpetual(option)) {
            exact_ = perpetual_value;
        } else {
            resolution_ = resolution_for(option);
        }
    }

    [[nodiscard]] bool is_exact() const { return exact_ != nullptr; }

    [[nodiscard]] std::optional<Value> value_of(const Option& option) const {
        return is_exact() ? exact_(option) : lattice_value(option, resolution_);
    }

private:
    Value (*exact_)(const Option&) = nullptr;
    Resolution resolution_;
};

Option with_vol_moved(Option option, double by) {
    option.vol += by;
    return option;
}

Option with_rates_moved(Option option, double by) {
    for (Period& period : option.periods) {
        period.rate += by;
        if (option.is_future) period.yield += by;
    }
    return option;
}

}  // namespace

std::optional<double> price_of(const Option& option) {
    const Method method(option);
    if (!method.is_exact()) {
        if (const std::optional<double> price = fixed_point_price(option)) return price;
    }
    const std::optional<Value> value = method.value_of(option);
    if (!value || !std::isfinite(value->price)) return std::nullopt;
    return value->price;
}

std::optional<GreekValues> greeks_of(const Option& option) {
    const Method method(option);
    const std::optional<Value> value = method.value_of(option);
    if (!value) return std::nullopt;
    const auto [price, delta, gamma, is_exercised] = *value;
    if (is_exercised) return GreekValues{delta, 0, 0, 0, 0};

    // Today the value obeys Black and Scholes's equation.
    const Period& now = option.periods.front();
    const double swing = option.vol * (option.spot - option.escrow());
    const double theta =
        now.rate * price - (now.rate - now.yield) * option.spot * delta - swing * gamma * swing / 2;

    const auto slope = [&](Option (*moved)(Option, double), double bump) {
        if (bump == 0) return 0.0;
        constexpr Value none{.price = required};
        return (method.value_of(moved(option, bump)).value_or(none).price -
                method.value_of(moved(option, -bump)).value_or(none).price) /
               (2 * bump);
    };
    const double maturity = option.maturity();
    const double share = method.is_exact() ? 1e-5 : 5e-3;  // wide enough for the lattice's noise
    const double total_vol = std::clamp(option.vol * sqrt(maturity), 0.01, 0.2);
    const double vega = slope(with_vol_moved, share * option.vol);
    const double rho =
        slope(with_rates_moved, maturity > 0 ? share * total_vol / max(maturity, 1.0) : 0);
    const GreekValues greeks{delta + 0.0, gamma + 0.0, vega + 0.0, theta + 0.0, rho + 0.0};
    if (!std::ranges::all_of(greeks, [](double one) { return std::isfinite(one); }))
        return std::nullopt;
    return greeks;
}

}  // namespace optmc::american
