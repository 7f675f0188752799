// The type of one row in the table of fields (fields.hpp), and its parts.
#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

#include "optmc/position.hpp"
#include "pricing/position/domain.hpp"

namespace optmc {

// Reads and writes a member of Position as a double. A choice is its enumerator's number, and an
// empty optional reads as nullopt.
struct Member {
    std::optional<double> (*get)(const Position& position) = nullptr;
    void (*set)(Position& position, double value) = nullptr;
};

template <class Type>
std::optional<double> as_number(const Type& value) {
    return static_cast<double>(value);
}

template <class Type>
std::optional<double> as_number(const std::optional<Type>& value) {
    return value ? as_number(*value) : std::nullopt;
}

template <class Type>
void assign_number(Type& member, double value) {
    member = static_cast<Type>(value);
}

template <class Type>
void assign_number(std::optional<Type>& member, double value) {
    member = static_cast<Type>(value);
}

template <auto Pointer>
inline constexpr Member member{
    .get = [](const Position& position) { return as_number(position.*Pointer); },
    .set = [](Position& position, double value) { assign_number(position.*Pointer, value); }};

// The models and the payoffs that use a field, each as a set of bits.
struct Users {
    static constexpr std::uint32_t all = ~0U;

    std::uint32_t models = all;
    std::uint32_t payoffs = all;

    [[nodiscard]] constexpr bool include(Model model, Payoff payoff) const {
        return (models & bit_of(model)) != 0 && (payoffs & bit_of(payoff)) != 0;
    }

    friend bool operator==(const Users&, const Users&) = default;

    template <class Choice>
    static constexpr std::uint32_t bit_of(Choice choice) {
        return 1U << static_cast<unsigned>(choice) % 32;
    }
};

// `only` and `all_but` take a list of models or a list of payoffs.
template <class Choice, std::same_as<Choice>... More>
constexpr Users only(Choice first, More... more) {
    const std::uint32_t bits = (Users::bit_of(first) | ... | Users::bit_of(more));
    return std::is_same_v<Choice, Model> ? Users{.models = bits} : Users{.payoffs = bits};
}

template <class Choice, std::same_as<Choice>... More>
constexpr Users all_but(Choice first, More... more) {
    const std::uint32_t bits = ~(Users::bit_of(first) | ... | Users::bit_of(more));
    return std::is_same_v<Choice, Model> ? Users{.models = bits} : Users{.payoffs = bits};
}

// One field's value in a position that is being validated. The earlier rows' fields are valid.
struct FieldValue {
    const Position& position;
    std::string_view name;
    double value;

    // Both throw InputError, whose message ends "use <allowed>". NaN is in no range.
    void require_within(double least, double most, std::string_view allowed) const;
    void require(bool holds, std::string_view allowed) const;
};

struct PositionField {
    std::string_view name;
    Member member{};  // empty if readers convert the field, as `days` into `maturity`
    Domain domain;    // what readers accept, before they know the position's other fields
    Users users{};    // any other position refuses the field
    std::string_view fallback{};  // the default, as it would be typed
    bool optional = false;        // whether a field with no default may be left out
    bool in_contract = true;      // whether positions must agree on it to be netted
    void (*check)(const FieldValue& given) = nullptr;  // if set, replaces the domain's range check
    std::string_view help;

    [[nodiscard]] constexpr bool is_stored() const { return member.get != nullptr; }
    [[nodiscard]] constexpr bool is_required() const { return fallback.empty() && !optional; }
    [[nodiscard]] constexpr bool is_used_by(const Position& position) const {
        return users.include(position.model, position.payoff);
    }

    // Whether a stored field differs from a blank position's.
    [[nodiscard]] bool is_set_in(const Position& position) const {
        return is_set(member.get(position), member.get(Position{}));
    }
    static bool is_set(std::optional<double> value, std::optional<double> unset) {
        return value != unset && !(value && unset && std::isnan(*value) && std::isnan(*unset));
    }

    // The field's value as text: a choice's name, a number's shortest exact digits, or "none".
    [[nodiscard]] std::string text_in(const Position& position) const;
};

// The words of a message about a field that only some models, or some payoffs, use.
struct Decider {
    std::string kind;   // "model" or "payoff"
    std::string name;   // "black76"
    std::string users;  // "black-scholes, heston or merton"
};

Decider decider_of(const PositionField& field, Model model, Payoff payoff);

}  // namespace optmc
