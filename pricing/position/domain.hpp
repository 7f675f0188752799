// The values that a field takes: their kind, their range, and the words that describe them.
#pragma once

#include <limits>
#include <span>
#include <string>
#include <string_view>

namespace optmc {

enum class FieldKind {
    number,
    annual,  // a rate, yield or vol: a fraction or a percentage
    count,
    date,
    choice,
    toggle,  // a flag with no value; true or false in a file
    list,    // separated by commas, or in a trade by semicolons
    text,
};

struct Domain {
    FieldKind kind = FieldKind::text;
    std::string_view unit{};     // the value's placeholder in help, such as YEARS
    std::string_view allowed{};  // completes "use ..."; a choice lists its own
    double least = std::numeric_limits<double>::lowest();
    double most = std::numeric_limits<double>::max();
    std::span<const std::string_view> choices{};
};

// What a domain allows, in words that complete "use ...".
std::string allowed(const Domain& domain);

// Joins words as alternatives: "call or put"; "up-in, up-out, down-in or down-out".
std::string one_of(std::span<const std::string_view> words);

namespace domains {

constexpr Domain choice(std::span<const std::string_view> choices) {
    return {FieldKind::choice, "NAME", "", 0, static_cast<double>(choices.size() - 1), choices};
}

constexpr Domain positive(std::string_view unit) {
    return {FieldKind::number, unit, "a number above 0", std::numeric_limits<double>::denorm_min()};
}

constexpr Domain not_negative(std::string_view unit) {
    return {FieldKind::number, unit, "a number, 0 or more", 0};
}

constexpr Domain count(std::string_view allowed, double most) {
    return {FieldKind::count, "N", allowed, 1, most};
}

inline constexpr Domain date{FieldKind::date, "DATE",
                             "a date with the year first, such as 2027-01-15"};
inline constexpr Domain rate{FieldKind::annual, "RATE",
                             "a fraction or a percentage, such as 0.05 or 5%"};
inline constexpr Domain vol{FieldKind::annual, "VOL", "0 or more, such as 0.2 or 20%", 0};
inline constexpr Domain price{FieldKind::number, "PRICE",
                              "a number above 0, or any under bachelier"};
inline constexpr Domain strike{FieldKind::number, "PRICE",
                               "0 or more, or any number under bachelier"};
inline constexpr Domain variance{FieldKind::number, "VARIANCE",
                                 "a variance, such as 0.04 for a vol of 20%"};

}  // namespace domains
}  // namespace optmc
