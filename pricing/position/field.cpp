#include "pricing/position/field.hpp"

#include <fmt/format.h>

#include <cmath>
#include <vector>

#include "optmc/names.hpp"
#include "pricing/require.hpp"

namespace optmc {
namespace {

template <class Choice>
std::string names_in(std::uint32_t bits) {
    std::vector<std::string_view> found;
    for (std::size_t i = 0; i < names<Choice>.size(); ++i) {
        if ((bits & Users::bit_of(i)) != 0) found.push_back(names<Choice>[i]);
    }
    return one_of(found);
}

}  // namespace

void FieldValue::require_within(double least, double most, std::string_view allowed) const {
    if (std::isnan(value)) {
        throw InputError({.code = "missing",
                          .field = std::string{name},
                          .message = fmt::format("is missing or NaN: use {}", allowed)});
    }
    require(value >= least && value <= most, allowed);
}

void FieldValue::require(bool holds, std::string_view allowed) const {
    if (!holds) refuse(name, value, allowed);
}

std::string PositionField::text_in(const Position& position) const {
    const std::optional<double> value = member.get(position);
    if (!value) return "none";
    if (domain.kind == FieldKind::choice && *value >= domain.least && *value <= domain.most) {
        return std::string{domain.choices[static_cast<std::size_t>(*value)]};
    }
    return fmt::format("{}", *value);
}

Decider decider_of(const PositionField& field, Model model, Payoff payoff) {
    if (field.users.models != Users::all) {
        return {"model", std::string{name_of(model)}, names_in<Model>(field.users.models)};
    }
    return {"payoff", std::string{name_of(payoff)}, names_in<Payoff>(field.users.payoffs)};
}

}  // namespace optmc
