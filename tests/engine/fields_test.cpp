// What follows from the table of fields holds for every row, so a new row is tested with the rest.
#include "pricing/position/fields.hpp"

#include <set>

#include "engine/checkpoint/identity.hpp"
#include "engine/problems/positions_problem.hpp"
#include "pricing/risk/legs.hpp"
#include "pricing/risk/plan.hpp"
#include "tests/support/backend.hpp"
#include "tests/support/exotics.hpp"
#include "tests/support/reference.hpp"

namespace optmc::test {
namespace {

// Converts to any member's type, so that the members of an aggregate can be counted.
struct Anything {
    template <class Type>
    operator Type() const {  // NOLINT(google-explicit-constructor)
        return {};
    }
};

template <class Aggregate, class... Members>
consteval std::size_t member_count() {
    if constexpr (requires { Aggregate{Members{}..., Anything{}}; }) {
        return member_count<Aggregate, Members..., Anything>();
    } else {
        return sizeof...(Members);
    }
}

Position nudged(Position position, const PositionField& field) {
    const double value = field.member.get(position).value_or(0);
    const double step = field.domain.kind == FieldKind::count ? 1 : 1.0 / 128;
    field.member.set(position, field.domain.kind == FieldKind::choice ? (value == 0 ? 1 : 0)
                               : std::isnan(value)                    ? 1
                                                                      : value + step);
    return position;
}

std::optional<Diagnostic> refusal_of(const Position& position) {
    try {
        validate(position);
    } catch (const InputError& error) {
        return error.diagnostic();
    }
    return std::nullopt;
}

// Calls check(position, field) for every stored field of every allowed model and payoff.
void for_each_field(const std::function<void(const Position&, const PositionField&)>& check) {
    for (const Position& position : every_allowed_pair()) {
        for (const PositionField& field : position_fields) {
            CAPTURE(described(position));
            CAPTURE(std::string{field.name});
            if (field.is_stored()) check(position, field);
        }
    }
}

TEST_CASE("each member of Position has one row") {
    CHECK(std::ranges::count_if(position_fields, &PositionField::is_stored) ==
          member_count<Position>());
    for_each_field([](const Position& position, const PositionField& field) {
        const Position changed = nudged(position, field);
        CHECK(std::ranges::count_if(position_fields, [&](const PositionField& row) {
                  return row.is_stored() && row.text_in(changed) != row.text_in(position);
              }) == 1);
    });
}

TEST_CASE("a row's default is the default of its member") {
    for (const PositionField& field : position_fields) {
        if (field.is_stored() && !field.fallback.empty())
            CHECK(field.text_in({}) == field.fallback);
    }
}

TEST_CASE("a field that a position does not use is refused by name") {
    for_each_field([](const Position& position, const PositionField& field) {
        if (field.is_used_by(position)) return;
        const Diagnostic refusal = refusal_of(nudged(position, field)).value_or(Diagnostic{});
        CHECK(refusal.code == "unused");
        CHECK(refusal.field == field.name);
    });
}

TEST_CASE("a change to any field makes another job of a checkpoint") {
    std::set<std::string_view> tested_fields;
    for_each_field([&](const Position& position, const PositionField& field) {
        const Position changed = nudged(position, field);
        if (refusal_of(changed)) return;
        const std::string differs = difference(PositionsProblem({&position, 1}, {}).identity(),
                                               PositionsProblem({&changed, 1}, {}).identity());
        CHECK(differs.starts_with(std::string{field.name} + " is "));
        tested_fields.insert(field.name);
    });
    CHECK(tested_fields.size() == member_count<Position>());
}

TEST_CASE("two positions are netted only if they differ in no term of the contract") {
    const std::set<std::string_view> not_terms{"quantity", "multiplier", "premium"};
    int apart = 0;
    for_each_field([&](const Position& position, const PositionField& field) {
        const std::vector<BookEntry> book{{"", "A", position}, {"", "A", nudged(position, field)}};
        std::size_t contracts = 0;
        try {
            contracts = RiskPlan(book, {.moves = Factors{{{"A", 0.2}}}}).view().contract_count;
        } catch (const InputError&) {
            return;  // risk does not take this pair
        }
        const bool is_term =
            field.name == "steps" ? !has_legs(position) : !not_terms.contains(field.name);
        CHECK(contracts == (is_term ? 2 : 1));
        apart += contracts == 2 ? 1 : 0;
    });
    CHECK(apart > 50);
}

}  // namespace
}  // namespace optmc::test
