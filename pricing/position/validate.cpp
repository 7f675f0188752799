// Validates a position: each field by its row of the table, and then the fields together.
#include <algorithm>
#include <cmath>
#include <utility>

#include "optmc/trade.hpp"
#include "pricing/position/fields.hpp"
#include "pricing/position/forward.hpp"
#include "pricing/position/steps.hpp"
#include "pricing/require.hpp"

namespace optmc {
namespace {

[[noreturn]] void refuse_unused_field(const PositionField& field, const Position& position) {
    const auto [kind, name, users] = decider_of(field, position.model, position.payoff);
    throw InputError(
        {.code = "unused",
         .field = std::string{field.name},
         .message = fmt::format("{0} is not used by the {1} {2}: leave it out, or use the {1} {3}",
                                field.text_in(position), kind, name, users)});
}

template <std::size_t Row>
void validate_field(const Position& position) {
    constexpr const PositionField& field = position_fields[Row];
    if (!field.is_stored()) return;
    constexpr auto get = field.member.get;  // the compiler inlines only a call of a constant
    const std::optional<double> value = get(position);
    if (!field.is_used_by(position)) {
        if (PositionField::is_set(value, get(Position{}))) refuse_unused_field(field, position);
        return;
    }
    if (!value && field.optional) return;
    const FieldValue given{position, field.name, value.value_or(required)};
    if (field.check != nullptr) return field.check(given);
    const Domain& domain = field.domain;
    if (!value) refuse_missing(field.name, allowed(domain));
    if (*value >= domain.least && *value <= domain.most) return;
    given.require_within(domain.least, domain.most, allowed(domain));
}

void refuse_bad_pairs(const Position& position) {
    if (position.model == Model::bachelier && position.payoff == Payoff::asian_geometric) {
        throw InputError("payoff",
                         "asian-geometric is not allowed under bachelier, as prices that may be "
                         "negative have no geometric average: use asian, or another model");
    }
    if (position.monitoring == Monitoring::continuous)
        checks::continuous_monitoring(position.model);
}

void validate_steps(const Position& position) {
    if (has_dates(position.payoff, position.monitoring) && !position.steps) {
        refuse_missing("steps", "the number of dates, from 1 to 100000");
    }
    if (position.model != Model::heston) return;
    require(least_heston_steps(position) <= max_steps,
            position.kappa > position.xi ? "kappa" : "xi", std::max(position.kappa, position.xi),
            "a smaller one, as a path would take over 100000 steps");
}

// Every figure must stay finite even on a path nine standard deviations out.
void validate_vanilla_sizes(const Position& position) {
    constexpr double largest = 1e306;
    const auto [least, most] =
        std::minmax({position.spot, position.strike, position.multiplier,
                     1 + std::abs(position.quantity), 1 + position.premium.value_or(0)});
    if (least > 1e-50 && most < 1e50) return;  // the usual case needs no exponentials

    const ForwardTerms terms = forward_terms(position);
    const double vol = std::min(terms.total_vol, 9.0);
    const double farthest = terms.sign > 0 ? std::exp(9 * vol - vol * vol / 2) : 1;
    const double asset = terms.asset * farthest;
    require(asset < largest && terms.asset / terms.discount < largest && terms.asset > 1 / largest,
            "spot", position.spot, "a spot whose simulated prices stay within 1e-306 to 1e306");
    require(position.strike == 0 || (terms.cash < largest && terms.cash > 1 / largest), "strike",
            position.strike, "a strike whose discounted value is within 1e-306 to 1e306");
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
    if (needs_trade(position)) return validate(Trade{.position = position});
    refuse_bad_pairs(position);
    // The table is expanded at compile time, so that each row's accessors are inlined.
    [&]<std::size_t... Row>(std::index_sequence<Row...>) {
        (validate_field<Row>(position), ...);
    }
    (std::make_index_sequence<position_fields.size()>{});
    validate_steps(position);
    is_lognormal_vanilla(position) ? validate_vanilla_sizes(position)
                                   : validate_other_sizes(position);
}

}  // namespace optmc
