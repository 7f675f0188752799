// From the typed terms of a position, as far as they were given, to a Position.
#include "io/terms.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <vector>

namespace optmc::io {
namespace {

Model model_of(const Terms& terms) {
    return terms.get<Model>(Field::model).value_or(Position{}.model);
}

bool has_maturity(const Terms& terms) {
    return std::ranges::any_of(maturity_fields, [&](Field field) { return terms.has(field); });
}

bool is_used(Field field, const Terms& terms) {
    switch (field) {
        case Field::dividend: return model_of(terms) == Model::black_scholes;
        case Field::foreign_rate: return model_of(terms) == Model::garman_kohlhagen;
        case Field::valuation_date:
        case Field::day_count: return terms.has(Field::expiry);
        default: return true;
    }
}

// Names all that is missing at once, so that nobody finds it out one run at a time.
void require_terms(const Terms& terms) {
    std::vector<Field> missing;
    for (const Field field :
         {Field::type, Field::spot, Field::strike, Field::maturity, Field::valuation_date,
          Field::rate, Field::vol, Field::foreign_rate}) {
        const bool given = field == Field::maturity ? has_maturity(terms) : terms.has(field);
        if (!given && is_used(field, terms)) {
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
    } else if (first == Field::foreign_rate) {
        problem += " (garman-kohlhagen requires it)";
    }
    for (std::size_t i = 1; i < missing.size(); ++i) {
        problem += fmt::format("{}{}", i == 1 ? "; also missing: " : ", ", info(missing[i]).name);
    }
    refuse(first, problem);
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

std::optional<double> fraction_of(Field field, const Terms& terms) {
    const auto annual = terms.get<Annual>(field);
    return annual && is_used(field, terms) ? std::optional{annual->fraction} : std::nullopt;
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
    require_terms(terms);
    const Position usual;
    return {
        .type = terms.get<OptionType>(Field::type).value_or(usual.type),
        .spot = terms.get<double>(Field::spot).value_or(required),
        .strike = terms.get<double>(Field::strike).value_or(required),
        .maturity = maturity_of(terms),
        .rate = fraction_of(Field::rate, terms).value_or(required),
        .vol = fraction_of(Field::vol, terms).value_or(required),
        .dividend = fraction_of(Field::dividend, terms).value_or(usual.dividend),
        .foreign_rate = fraction_of(Field::foreign_rate, terms),
        .model = model_of(terms),
        .steps = terms.get<std::uint32_t>(Field::steps),
        .quantity = terms.get<double>(Field::quantity).value_or(usual.quantity),
        .multiplier = terms.get<double>(Field::multiplier).value_or(usual.multiplier),
        .premium = terms.get<double>(Field::premium),
    };
}

TermSet usable_terms(const Terms& terms) {
    TermSet usable;
    for (const Field field : term_fields) {
        usable[index_of(field)] = is_used(field, terms);
    }
    return usable;
}

TermSet unused_terms(const Terms& terms) {
    return terms.given() & ~usable_terms(terms);
}

std::string why_unused(Field field, const Terms& terms) {
    if (field == Field::valuation_date || field == Field::day_count) {
        return "it goes only with an expiry date";
    }
    const Model user = field == Field::dividend ? Model::black_scholes : Model::garman_kohlhagen;
    return fmt::format("the model is {}, and it goes only with {}", name_of(model_of(terms)),
                       name_of(user));
}

Holding to_holding(const Terms& terms) {
    return {.position = to_position(terms),
            .days = terms.get<double>(Field::days),
            .dates = dates_of(terms)};
}

}  // namespace optmc::io
