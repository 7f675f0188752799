// The typed value of one field, from its text. What fails here throws InputError for that field.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>
#include <vector>

#include "io/fields/fields.hpp"
#include "io/text/dates.hpp"
#include "io/text/diagnostics.hpp"
#include "optmc/position.hpp"

namespace optmc::io {

// A rate, yield or vol.
struct Annual {
    double fraction = 0;
    bool unit_stated = false;  // by a percent sign or a Unit: its size then raises no doubt
    bool is_percent = false;
};

// An index into the field's choices, which is also the value of the enumerator.
struct Choice {
    std::size_t index = 0;
};

template <class Enum>
constexpr Choice choice_of(Enum value) {
    return {static_cast<std::size_t>(value)};
}

// Nothing, or the value of a number, annual, count, date, choice or toggle field.
using Value = std::variant<std::monostate, double, Annual, std::uint64_t, Date, Choice, bool>;

// What `value` holds, if anything, as `Type`: an enumeration for a Choice, and any unsigned type
// that is wide enough for the field's range for a count.
template <class Type>
std::optional<Type> value_as(const Value& value) {
    if (std::holds_alternative<std::monostate>(value)) {
        return std::nullopt;
    }
    if constexpr (std::is_enum_v<Type>) {
        return static_cast<Type>(std::get<Choice>(value).index);
    } else if constexpr (std::is_unsigned_v<Type> && !std::is_same_v<Type, bool>) {
        return static_cast<Type>(std::get<std::uint64_t>(value));
    } else {
        return std::get<Type>(value);
    }
}

bool in_range(const Domain& domain, const Value& value);

// Checks the range too. `unit` applies to an annual field whose text has no percent sign.
Value parse_value(Field field, std::string_view text, std::optional<Unit> unit = {});

// The same as parse_value of the number's shortest decimal, which is seldom printed.
Value number_value(Field field, double number, std::optional<Unit> unit = {});

// Throws InputError: "<field>: <problem>".
[[noreturn]] void refuse(Code code, Field field, Message problem);

// Whether a rate, yield or vol may be in the wrong unit.
enum class UnitDoubt { none, warning, error };

// With no unit stated, a vol above 2 or a rate beyond ±0.25 is a warning, and a vol above 5 or a
// rate from ±1 on is an error. Bachelier's vol is in units of the price, so it may have any size,
// and the warning is for a percentage.
UnitDoubt unit_doubt(Field field, Annual value, Model model = Model::black_scholes);

// How the doubtful value was read, and what to write instead: "20 means 2000% a year: ...".
Message unit_advice(Field field, Annual value, Model model = Model::black_scholes);

// Reports the doubt, if there is one, about a value that was given outside any table.
void check_unit(Field field, Annual value, Diagnostics& diagnostics,
                Model model = Model::black_scholes);

// vol_unit or rate_unit: the setting that states the unit of an annual field.
Field unit_setting(Field field);

// "0.95,0.99", "95%,99%", or "none" for no levels.
std::vector<double> parse_confidence(std::string_view text);

// "0,0,1", or "all" for no numbers.
std::vector<int> parse_gpus(std::string_view text);

}  // namespace optmc::io
