// From the typed terms of a position, as far as they were given, to a Position.
#include "io/fields/terms.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <vector>

namespace optmc::io {
namespace {

bool has_maturity(const Terms& terms) {
    return std::ranges::any_of(maturity_fields, [&](Field field) { return terms.has(field); });
}

const PositionField& row_for(Field field) {
    return position_fields.at(index_of(field));
}

// Names all that is missing at once, so that nobody finds it out one run at a time.
void require_terms(const Terms& terms, TermSet needed) {
    const TermSet lacking = needed & ~terms.given();
    if (lacking.none()) {
        return;
    }
    std::vector<Field> missing;
    std::ranges::copy_if(term_fields, std::back_inserter(missing),
                         [&](Field field) { return lacking[index_of(field)]; });
    const Field first = missing.front();
    std::string problem = fmt::format("missing: give {}", allowed(first));
    if (first == Field::maturity) {
        problem = "missing: give it in years, or give days or an expiry date";
    } else if (first == Field::valuation_date) {
        problem += " (an expiry date is counted from it, and it never defaults to today)";
    } else if (first == Field::monitoring) {
        problem = "missing: give continuous or discrete, or a frequency such as daily";
    } else if (first == Field::steps) {
        problem += fmt::format(
            " (the number of dates on which {}), or list the dates, or give their frequency",
            exercise_of(terms) == Exercise::bermudan ? "a bermudan may be exercised"
                                                     : "the payoff looks at the price");
    } else if (first != Field::strike && first != Field::vol && row_for(first).users != Users{}) {
        problem += fmt::format(" ({} requires it)",
                               decider_of(row_for(first), model_of(terms), payoff_of(terms)).name);
    }
    for (std::size_t i = 1; i < missing.size(); ++i) {
        problem += fmt::format("{}{}", i == 1 ? "; also missing: " : ", ", info(missing[i]).name);
    }
    refuse(codes::missing, first, problem);
}

std::optional<Dates> dates_of(const Terms& terms) {
    if (!terms.has(Field::expiry)) return std::nullopt;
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

Payoff payoff_of(const Terms& terms) {
    return terms.get<Payoff>(Field::payoff).value_or(Position{}.payoff);
}

Exercise exercise_of(const Terms& terms) {
    return terms.get<Exercise>(Field::exercise).value_or(Position{}.exercise);
}

std::optional<Frequency> take_monitoring_frequency(Terms& terms) {
    const auto choice = terms.get<Choice>(Field::monitoring);
    if (!choice || choice->index < names<Monitoring>.size()) return std::nullopt;
    terms.set(Field::monitoring, choice_of(Monitoring::discrete));
    return static_cast<Frequency>(choice->index - names<Monitoring>.size());
}

void refuse_second_maturity(const Terms& terms) {
    std::optional<Field> first;
    for (const Field field : maturity_fields) {
        if (terms.has(field) && first) {
            refuse(codes::conflict, field,
                   fmt::format("cannot be given with {}: use one of maturity, days and "
                               "expiry",
                               info(*first).name));
        }
        if (terms.has(field)) {
            first = field;
        }
    }
}

TermNeeds needs_of(const Terms& terms, TermSet usable) {
    static const TermSet without_default = [] {
        TermSet set;
        for (const Field field : term_fields) set[index_of(field)] = row_for(field).is_required();
        return set;
    }();
    TermSet needed = usable & without_default;
    needed[index_of(Field::maturity)] = !has_maturity(terms);
    needed[index_of(Field::steps)] =
        has_dates(payoff_of(terms), terms.get<Monitoring>(Field::monitoring));
    return {usable, needed};
}

Position to_position(const Terms& terms) {
    return to_position(terms, needs_of(terms, usable_terms(terms)));
}

Position to_position(const Terms& terms, TermNeeds needs) {
    const TermSet usable = needs.usable;
    require_terms(terms, needs.required);
    Position position;
    for (auto left = (terms.given() & usable).to_ullong(); left != 0; left &= left - 1) {
        const auto field = static_cast<Field>(std::countr_zero(left));
        if (row_for(field).is_stored())
            row_for(field).member.set(position, number_in(terms[field]));
    }
    position.maturity = maturity_of(terms);
    return position;
}

TermSet usable_terms(const Terms& terms) {
    constexpr std::size_t payoffs = names<Payoff>.size();
    static const auto by_pair = [] {
        std::array<TermSet, names<Model>.size() * payoffs> sets{};
        for (std::size_t pair = 0; pair < sets.size(); ++pair) {
            const Position kind{.model = static_cast<Model>(pair / payoffs),
                                .payoff = static_cast<Payoff>(pair % payoffs)};
            for (const Field field : term_fields)
                sets.at(pair)[index_of(field)] = is_used(field, kind);
        }
        return sets;
    }();
    const TermSet usable = by_pair.at(static_cast<std::size_t>(model_of(terms)) * payoffs +
                                      static_cast<std::size_t>(payoff_of(terms)));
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
    if (is_contract(payoff_of(terms)) && row_for(field).users.models == Users::all) {
        return "the contract's text does not read it";
    }
    const auto [kind, name, users] = decider_of(row_for(field), model_of(terms), payoff_of(terms));
    return fmt::format("the {} is {}, and it goes only with {}", kind, name, users);
}

Holding to_holding(const Terms& terms) {
    return to_holding(terms, needs_of(terms, usable_terms(terms)));
}

Holding to_holding(const Terms& terms, TermNeeds needs) {
    return {.position = to_position(terms, needs),
            .days = terms.get<double>(Field::days),
            .dates = dates_of(terms)};
}

}  // namespace optmc::io
