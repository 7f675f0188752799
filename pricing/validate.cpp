// What makes a position valid.
#include <algorithm>
#include <cmath>

#include "optmc/names.hpp"
#include "optmc/position.hpp"
#include "pricing/forward.hpp"
#include "pricing/require.hpp"

namespace optmc {
namespace {

constexpr double largest_double = std::numeric_limits<double>::max();

void require_within(const char* field, double value, double low, double high,
                    std::string_view allowed) {
    if (std::isnan(value))
        throw InputError(field, fmt::format("is missing or NaN: use {}", allowed));
    require(value >= low && value <= high, field, value, allowed);
}

void validate_rate(const char* field, double rate, double maturity) {
    require_within(field, rate, -largest_double, largest_double, "a finite rate per year");
    require(std::abs(rate * maturity) <= 100, field, rate,
            "a rate whose product with the maturity is within -100 to 100");
}

void validate_yields(const Position& position) {
    const auto unused = [&](const char* field, double value, const char* user) {
        throw InputError(field, fmt::format("{} is not used by the model {}: leave it out, or use "
                                            "the model {}",
                                            value, name_of(position.model), user));
    };
    validate_rate("dividend", position.dividend, position.maturity);
    if (position.model != Model::black_scholes && position.dividend != 0) {
        unused("dividend", position.dividend, "black-scholes");
    }
    if (position.model == Model::garman_kohlhagen) {
        validate_rate("foreign_rate", position.foreign_rate.value_or(required), position.maturity);
    } else if (position.foreign_rate) {
        unused("foreign_rate", *position.foreign_rate, "garman-kohlhagen");
    }
}

// Every figure must stay finite even on a path nine standard deviations out.
void validate_sizes(const Position& position) {
    constexpr double largest = 1e306;
    const auto [least, most] =
        std::minmax({position.spot, position.strike, position.multiplier,
                     1 + std::abs(position.quantity), 1 + position.premium.value_or(0)});
    if (least > 1e-50 && most < 1e50) return;  // the usual case, spared the exponentials

    const ForwardTerms terms = forward_terms(position);
    const double vol = std::min(terms.total_vol, 9.0);
    const double farthest = terms.sign > 0 ? std::exp(9 * vol - vol * vol / 2) : 1;
    const double asset = terms.asset * farthest;
    require(asset < largest && terms.asset / terms.discount < largest && terms.asset > 1 / largest,
            "spot", position.spot, "a spot whose simulated prices stay within 1e-306 to 1e306");
    require(terms.cash < largest && terms.cash > 1 / largest, "strike", position.strike,
            "a strike whose discounted value is within 1e-306 to 1e306");
    const double worst = std::max({asset, terms.cash, position.premium.value_or(0)});
    require(std::abs(position.quantity * position.multiplier) * worst < largest, "quantity",
            position.quantity, "a quantity and multiplier whose losses stay below 1e306");
}

}  // namespace

void validate(const Position& position) {
    constexpr std::string_view price = "a price above 0, from 1e-300 to 1e305";
    require_within("spot", position.spot, 1e-300, 1e305, price);
    require_within("strike", position.strike, 1e-300, 1e305, price);
    require_within("maturity", position.maturity, 0, 1000, "0 to 1000 years");
    validate_rate("rate", position.rate, position.maturity);
    require_within("vol", position.vol, 0, largest_double, "a volatility of 0 or more");
    require(position.vol * std::sqrt(position.maturity) <= 100, "vol", position.vol,
            "a volatility with vol * sqrt(maturity) at most 100");
    validate_yields(position);
    const std::uint32_t steps = position.steps.value_or(1);
    require(steps >= 1 && steps <= max_steps, "steps", steps, "1 to 100000");
    require_within("quantity", position.quantity, -largest_double, largest_double,
                   "a finite number, negative when written");
    require_within("multiplier", position.multiplier, 1e-300, largest_double, "a number above 0");
    require_within("premium", position.premium.value_or(0), 0, 1e305,
                   "a price from 0 to 1e305 (the quantity carries the sign)");
    validate_sizes(position);
}

}  // namespace optmc
