// What makes a position valid.
#include <algorithm>
#include <cmath>

#include "optmc/names.hpp"
#include "optmc/position.hpp"
#include "pricing/position/forward.hpp"
#include "pricing/position/steps.hpp"
#include "pricing/position/uses.hpp"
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

template <class Value>
[[noreturn]] void refuse_unused(const Position& position, Use use, const char* field, Value value) {
    const auto [kind, name, users] = decider_of(use, position.model, position.payoff);
    throw InputError(field, fmt::format("{0} is not used by the {1} {2}: leave it out, or use the "
                                        "{1} {3}",
                                        value, kind, name, users));
}

void refuse_unused_fields(const Position& position, const Uses& uses) {
    const auto number = [&](Use use, const char* field, double value) {
        if (!(uses.*use) && !std::isnan(value)) refuse_unused(position, use, field, value);
    };
    const auto choice = [&](Use use, const char* field, auto value) {
        if (!(uses.*use) && value) refuse_unused(position, use, field, name_of(*value));
    };
    number(&Uses::strike, "strike", position.strike);
    number(&Uses::vol, "vol", position.vol);
    if (!uses.dividend && position.dividend != 0) {
        refuse_unused(position, &Uses::dividend, "dividend", position.dividend);
    }
    if (!uses.foreign_rate && position.foreign_rate) {
        refuse_unused(position, &Uses::foreign_rate, "foreign_rate", *position.foreign_rate);
    }
    number(&Uses::barrier, "barrier", position.barrier);
    choice(&Uses::barrier, "barrier_type", position.barrier_type);
    choice(&Uses::monitoring, "monitoring", position.monitoring);
    number(&Uses::variance, "v0", position.v0);
    number(&Uses::variance, "kappa", position.kappa);
    number(&Uses::variance, "theta", position.theta);
    number(&Uses::variance, "xi", position.xi);
    number(&Uses::variance, "rho", position.rho);
    number(&Uses::jumps, "jump_intensity", position.jump_intensity);
    number(&Uses::jumps, "jump_mean", position.jump_mean);
    number(&Uses::jumps, "jump_vol", position.jump_vol);
}

void refuse_bad_pairs(const Position& position) {
    if (position.model == Model::bachelier && position.payoff == Payoff::asian_geometric) {
        throw InputError("payoff",
                         "asian-geometric is not allowed under bachelier, as prices that may be "
                         "negative have no geometric average: use asian, or another model");
    }
    if (position.model == Model::merton && position.monitoring == Monitoring::continuous) {
        throw InputError("monitoring",
                         "continuous is not allowed under merton, as a Brownian bridge knows "
                         "nothing of the jumps within a step: use discrete, with steps");
    }
}

void validate_price(const Position& position, const char* field, double price) {
    if (position.model == Model::bachelier) {
        constexpr std::string_view allowed = "0, or a price whose size is 1e-100 to 1e100";
        require_within(field, price, -1e100, 1e100, allowed);
        require(price == 0 || std::abs(price) >= 1e-100, field, price, allowed);
        return;
    }
    require(price > 0 || std::isnan(price), field, price,
            "a number above 0, or the model bachelier");
    if (is_lognormal_vanilla(position)) {
        require_within(field, price, 1e-300, 1e305, "a price above 0, from 1e-300 to 1e305");
    } else {
        require_within(field, price, 1e-100, 1e100, "a price above 0, from 1e-100 to 1e100");
    }
}

void validate_vol(const Position& position) {
    require_within("vol", position.vol, 0, largest_double, "a volatility of 0 or more");
    if (position.model == Model::bachelier) {
        validate_price(position, "vol", position.vol);
    } else {
        require(position.vol * std::sqrt(position.maturity) <= 100, "vol", position.vol,
                "a volatility with vol * sqrt(maturity) at most 100");
    }
}

void validate_variance(const Position& position) {
    const auto variance = [&](const char* field, double value) {
        require_within(field, value, 0, 1e100, "a variance from 0 to 1e100, such as 0.04");
        require(value * position.maturity <= 100, field, value,
                "a variance whose product with the maturity is at most 100");
    };
    variance("v0", position.v0);
    require_within("kappa", position.kappa, 0, 1e100, "a speed of reversion from 0 to 1e100");
    variance("theta", position.theta);
    require_within("xi", position.xi, 0, 1e100, "a volatility of variance from 0 to 1e100");
    require_within("rho", position.rho, -1, 1, "a correlation from -1 to 1");
    require(least_heston_steps(position) <= max_steps,
            position.kappa > position.xi ? "kappa" : "xi", std::max(position.kappa, position.xi),
            "a smaller one, as a path would take over 100000 steps");
}

void validate_jumps(const Position& position) {
    require_within("jump_intensity", position.jump_intensity, 0, 1e100, "0 to 1e100 jumps a year");
    require(position.jump_intensity * position.maturity <= 500, "jump_intensity",
            position.jump_intensity, "an intensity whose product with the maturity is at most 500");
    require_within("jump_mean", position.jump_mean, -3, 3, "a mean log jump from -3 to 3");
    require_within("jump_vol", position.jump_vol, 0, 2, "a standard deviation from 0 to 2");
}

void validate_path(const Position& position, const Uses& uses) {
    if (uses.barrier) validate_price(position, "barrier", position.barrier);
    if (uses.barrier && !position.barrier_type) {
        throw InputError("barrier_type", "is missing: use up-in, up-out, down-in or down-out");
    }
    if (uses.monitoring && !position.monitoring) {
        throw InputError("monitoring", "is missing: use continuous or discrete");
    }
    if (has_dates(position.payoff, position.monitoring) && !position.steps) {
        throw InputError("steps", "is missing: use the number of dates, from 1 to 100000");
    }
    const std::uint32_t steps = position.steps.value_or(1);
    require(steps >= 1 && steps <= max_steps, "steps", steps, "1 to 100000");
}

// Every figure must stay finite even on a path nine standard deviations out.
void validate_vanilla_sizes(const Position& position) {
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

// With prices of at most 1e100 and growth of at most e^100, this keeps a loss far from overflow.
void validate_other_sizes(const Position& position) {
    require(position.premium.value_or(0) <= 1e100, "premium", position.premium.value_or(0),
            "a price of at most 1e100");
    require(std::abs(position.quantity * position.multiplier) <= 1e100, "quantity",
            position.quantity, "a quantity and multiplier whose product is within 1e100");
}

}  // namespace

void validate(const Position& position) {
    const Uses uses = uses_of(position.model, position.payoff);
    refuse_bad_pairs(position);
    validate_price(position, "spot", position.spot);
    if (uses.strike) validate_price(position, "strike", position.strike);
    require_within("maturity", position.maturity, 0, 1000, "0 to 1000 years");
    validate_rate("rate", position.rate, position.maturity);
    if (uses.vol) validate_vol(position);
    validate_rate("dividend", position.dividend, position.maturity);
    if (uses.foreign_rate) {
        validate_rate("foreign_rate", position.foreign_rate.value_or(required), position.maturity);
    }
    refuse_unused_fields(position, uses);
    if (uses.variance) validate_variance(position);
    if (uses.jumps) validate_jumps(position);
    validate_path(position, uses);
    require_within("quantity", position.quantity, -largest_double, largest_double,
                   "a finite number, negative when written");
    require_within("multiplier", position.multiplier, 1e-300, largest_double, "a number above 0");
    require_within("premium", position.premium.value_or(0), 0, 1e305,
                   "a price from 0 to 1e305 (the quantity carries the sign)");
    is_lognormal_vanilla(position) ? validate_vanilla_sizes(position)
                                   : validate_other_sizes(position);
}

}  // namespace optmc
