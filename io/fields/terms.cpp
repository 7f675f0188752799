// From the typed terms of a position, as far as they were given, to a Position.
#include "io/fields/terms.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <vector>

#include "pricing/position/uses.hpp"

namespace optmc::io {
namespace {

Payoff payoff_of(const Terms& terms) {
    return terms.get<Payoff>(Field::payoff).value_or(Position{}.payoff);
}

bool has_maturity(const Terms& terms) {
    return std::ranges::any_of(maturity_fields, [&](Field field) { return terms.has(field); });
}

// Null for a field that no model or payoff does without.
constexpr Use use_of(Field field) {
    switch (field) {
        case Field::strike: return &Uses::strike;
        case Field::vol: return &Uses::vol;
        case Field::dividend: return &Uses::dividend;
        case Field::foreign_rate: return &Uses::foreign_rate;
        case Field::barrier:
        case Field::barrier_type: return &Uses::barrier;
        case Field::monitoring: return &Uses::monitoring;
        case Field::v0:
        case Field::kappa:
        case Field::theta:
        case Field::xi:
        case Field::rho: return &Uses::variance;
        case Field::jump_intensity:
        case Field::jump_mean:
        case Field::jump_vol: return &Uses::jumps;
        default: return nullptr;
    }
}

TermSet required_terms(const Terms& terms, TermSet usable) {
    constexpr TermSet optional = term_set(
        {Field::days, Field::expiry, Field::day_count, Field::dividend, Field::model, Field::payoff,
         Field::exercise, Field::steps, Field::quantity, Field::multiplier, Field::premium});
    TermSet needed = usable & ~optional;
    needed[index_of(Field::maturity)] = !has_maturity(terms);
    needed[index_of(Field::steps)] =
        has_dates(payoff_of(terms), terms.get<Monitoring>(Field::monitoring));
    return needed;
}

// Names all that is missing at once, so that nobody finds it out one run at a time.
void require_terms(const Terms& terms, TermSet usable) {
    const TermSet needed = required_terms(terms, usable);
    std::vector<Field> missing;
    for (const Field field : term_fields) {
        if (needed[index_of(field)] && !terms.has(field)) {
            missing.push_back(field);
        }
    }
    if (missing.empty()) {
        return;
    }
    const Field first = missing.front();
    std::string problem = fmt::format("missing: give {}", allowed(first));
    if (first == Field::maturity) {
        problem = "missing: give it in years, or give days or an expiry date";
    } else if (first == Field::valuation_date) {
        problem += " (an expiry date is counted from it, and it never defaults to today)";
    } else if (first == Field::steps) {
        problem += " (the number of dates on which the payoff looks at the price)";
    } else if (first != Field::strike && first != Field::vol && use_of(first) != nullptr) {
        problem += fmt::format(" ({} requires it)",
                               decider_of(use_of(first), model_of(terms), payoff_of(terms)).name);
    }
    for (std::size_t i = 1; i < missing.size(); ++i) {
        problem += fmt::format("{}{}", i == 1 ? "; also missing: " : ", ", info(missing[i]).name);
    }
    refuse(codes::missing, first, problem);
}

std::optional<Dates> dates_of(const Terms& terms) {
    const auto expiry = terms.get<Date>(Field::expiry);
    const auto valuation_date = terms.get<Date>(Field::valuation_date);
    if (!expiry || !valuation_date) {
        return std::nullopt;
    }
    return Dates{*valuation_date, *expiry,
                 terms.get<DayCount>(Field::day_count).value_or(DayCount::actual_365)};
}

double maturity_of(const Terms& terms) {
    refuse_second_maturity(terms);
    if (const auto dates = dates_of(terms)) {
        if (dates->expiry < dates->valuation_date) {
            refuse(Field::expiry,
                   fmt::format("{} is in the past: use the valuation date, {}, or a later one",
                               format_date(dates->expiry), format_date(dates->valuation_date)));
        }
        return years_between(dates->valuation_date, dates->expiry, dates->day_count);
    }
    if (const auto days = terms.get<double>(Field::days)) {
        return *days / 365;
    }
    return terms.get<double>(Field::maturity).value_or(required);
}

}  // namespace

TermSet Terms::given() const {
    TermSet set;
    for (const Field field : term_fields) {
        set[index_of(field)] = has(field);
    }
    return set;
}

void Terms::fill_from(const Terms& fallback) {
    const bool keep_maturity = has_maturity(*this);
    for (std::size_t index = 0; index < term_count; ++index) {
        const auto field = static_cast<Field>(index);
        if (!has(field) && !(keep_maturity && std::ranges::count(maturity_fields, field) > 0)) {
            set(field, fallback.values_.at(index));
        }
    }
}

Model model_of(const Terms& terms) {
    return terms.get<Model>(Field::model).value_or(Position{}.model);
}

void refuse_second_maturity(const Terms& terms) {
    std::optional<Field> first;
    for (const Field field : maturity_fields) {
        if (terms.has(field) && first) {
            refuse(field, fmt::format("cannot be given with {}: use one of maturity, days and "
                                      "expiry",
                                      info(*first).name));
        }
        if (terms.has(field)) {
            first = field;
        }
    }
}

Position to_position(const Terms& terms) {
    const TermSet usable = usable_terms(terms);
    require_terms(terms, usable);
    const auto used = [&]<class Type>(Field field, Type /*of*/) {
        return usable[index_of(field)] ? terms.get<Type>(field) : std::nullopt;
    };
    const auto number = [&](Field field) { return used(field, 0.0).value_or(required); };
    const auto fraction = [&](Field field) {
        const auto annual = used(field, Annual{});
        return annual ? std::optional{annual->fraction} : std::nullopt;
    };
    const Position usual;
    return {
        .type = terms.get<OptionType>(Field::type).value_or(usual.type),
        .spot = number(Field::spot),
        .strike = number(Field::strike),
        .maturity = maturity_of(terms),
        .rate = fraction(Field::rate).value_or(required),
        .vol = fraction(Field::vol).value_or(required),
        .dividend = fraction(Field::dividend).value_or(usual.dividend),
        .foreign_rate = fraction(Field::foreign_rate),
        .model = model_of(terms),
        .payoff = payoff_of(terms),
        .steps = terms.get<std::uint32_t>(Field::steps),
        .quantity = terms.get<double>(Field::quantity).value_or(usual.quantity),
        .multiplier = terms.get<double>(Field::multiplier).value_or(usual.multiplier),
        .premium = terms.get<double>(Field::premium),
        .barrier = number(Field::barrier),
        .barrier_type = used(Field::barrier_type, BarrierType{}),
        .monitoring = used(Field::monitoring, Monitoring{}),
        .v0 = number(Field::v0),
        .kappa = number(Field::kappa),
        .theta = number(Field::theta),
        .xi = number(Field::xi),
        .rho = number(Field::rho),
        .jump_intensity = number(Field::jump_intensity),
        .jump_mean = number(Field::jump_mean),
        .jump_vol = number(Field::jump_vol),
    };
}

TermSet usable_terms(const Terms& terms) {
    const Uses uses = uses_of(model_of(terms), payoff_of(terms));
    TermSet usable;
    for (const Field field : term_fields) {
        usable[index_of(field)] = use_of(field) == nullptr || uses.*use_of(field);
    }
    return terms.has(Field::expiry) ? usable
                                    : usable & ~term_set({Field::valuation_date, Field::day_count});
}

TermSet unused_terms(const Terms& terms) {
    return terms.given() & ~usable_terms(terms);
}

std::string why_unused(Field field, const Terms& terms) {
    if (field == Field::valuation_date || field == Field::day_count) {
        return "it goes only with an expiry date";
    }
    const auto [kind, name, users] = decider_of(use_of(field), model_of(terms), payoff_of(terms));
    return fmt::format("the {} is {}, and it goes only with {}", kind, name, users);
}

Holding to_holding(const Terms& terms) {
    return {.position = to_position(terms),
            .days = terms.get<double>(Field::days),
            .dates = dates_of(terms)};
}

}  // namespace optmc::io
