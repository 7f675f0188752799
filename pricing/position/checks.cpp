#include "pricing/position/checks.hpp"

#include <cmath>

#include "optmc/errors.hpp"
#include "pricing/position/forward.hpp"

namespace optmc::checks {
namespace {

constexpr double largest_double = std::numeric_limits<double>::max();

}  // namespace

void price(const FieldValue& given) {
    if (given.position.model == Model::bachelier) {
        constexpr std::string_view sizes = "0, or a price whose size is 1e-100 to 1e100";
        given.require_within(-1e100, 1e100, sizes);
        given.require(given.value == 0 || std::abs(given.value) >= 1e-100, sizes);
        return;
    }
    given.require(given.value > 0 || std::isnan(given.value),
                  "a number above 0, or the model bachelier");
    if (is_lognormal_vanilla(given.position)) {
        given.require_within(1e-300, 1e305, "a price above 0, from 1e-300 to 1e305");
    } else {
        given.require_within(1e-100, 1e100, "a price above 0, from 1e-100 to 1e100");
    }
}

void strike(const FieldValue& given) {
    if (given.value == 0) return;
    given.require(
        given.value > 0 || std::isnan(given.value) || given.position.model == Model::bachelier,
        "0 or more, or the model bachelier");
    price(given);
}

void maturity(const FieldValue& given) {
    given.require_within(0, 1000, "0 to 1000 years");
}

void rate(const FieldValue& given) {
    given.require_within(-largest_double, largest_double, "a finite rate per year");
    given.require(std::abs(given.value * given.position.maturity) <= 100,
                  "a rate whose product with the maturity is within -100 to 100");
}

void vol(const FieldValue& given) {
    given.require_within(0, largest_double, "a volatility of 0 or more");
    if (given.position.model == Model::bachelier) return price(given);
    given.require(given.value * std::sqrt(given.position.maturity) <= 100,
                  "a volatility with vol * sqrt(maturity) at most 100");
}

void quantity(const FieldValue& given) {
    given.require_within(-largest_double, largest_double, "a finite number, negative when written");
}

void multiplier(const FieldValue& given) {
    given.require_within(1e-300, largest_double, "a number above 0");
}

void premium(const FieldValue& given) {
    given.require_within(0, 1e305, "a price from 0 to 1e305 (the quantity carries the sign)");
}

void variance(const FieldValue& given) {
    given.require_within(0, 1e100, "a variance from 0 to 1e100, such as 0.04");
    given.require(given.value * given.position.maturity <= 100,
                  "a variance whose product with the maturity is at most 100");
}

void reversion(const FieldValue& given) {
    given.require_within(0, 1e100, "a speed of reversion from 0 to 1e100");
}

void vol_of_variance(const FieldValue& given) {
    given.require_within(0, 1e100, "a volatility of variance from 0 to 1e100");
}

void correlation(const FieldValue& given) {
    given.require_within(-1, 1, "a correlation from -1 to 1");
}

void jump_intensity(const FieldValue& given) {
    given.require_within(0, 1e100, "0 to 1e100 jumps a year");
    given.require(given.value * given.position.maturity <= 500,
                  "an intensity whose product with the maturity is at most 500");
}

void continuous_monitoring(Model model) {
    if (model != Model::merton) return;
    throw InputError("monitoring",
                     "continuous is not allowed under merton, as a Brownian bridge knows nothing "
                     "of the jumps within a step: use discrete, with steps");
}

}  // namespace optmc::checks
