// The typed value of one field. The functions that parse one throw InputError for that field.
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
    bool unit_stated = false;  // by a percent sign or a Unit, so any size is accepted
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

// Converts `value`, if there is one. `Type` is an enumeration for a Choice, and for a count it is
// any unsigned type that can hold the field's range.
template <class Type>
std::optional<Type> value_as(const Value& value) {
    if (std::holds_alternative<std::monostate>(value)) return std::nullopt;
    if constexpr (std::is_enum_v<Type>) {
        return static_cast<Type>(std::get<Choice>(value).index);
    } else if constexpr (std::is_unsigned_v<Type> && !std::is_same_v<Type, bool>) {
        return static_cast<Type>(std::get<std::uint64_t>(value));
    } else {
        return std::get<Type>(value);
    }
}

// A value that is neither missing nor a date, as Member::set takes it.
double number_in(const Value& value);

bool in_range(const Domain& domain, const Value& value);

// Parses the text and checks its range. `unit` applies to a rate or vol with no percent sign.
Value parse_value(Field field, std::string_view text, std::optional<Unit> unit = {});

// Gives what parse_value would give for the number's shortest decimal, usually without printing it.
Value number_value(Field field, double number, std::optional<Unit> unit = {});

// Throws InputError: "<field>: <problem>".
[[noreturn]] void refuse(Code code, Field field, Message problem);

// Whether a rate, yield or vol may be in the wrong unit.
enum class UnitDoubt { none, warning, error };

// With no unit stated, a vol above 2 or a rate beyond ±0.25 is a warning, and a vol above 5 or a
// rate from ±1 on is an error. Bachelier's vol is in units of the price, so it may have any size,
// and the warning is for a percentage.
UnitDoubt unit_doubt(Field field, Annual value, Model model = Model::black_scholes);

// Says how a doubtful value was read, and what to write instead: "20 means 2000% a year: ...".
Message unit_advice(Field field, Annual value, Model model = Model::black_scholes);

// The lines whose values may be in the wrong unit, with the advice for the first of them.
struct DoubtfulLines {
    Occurrences lines;
    Message advice;

    void add(std::size_t line, Field field, Annual value, Model model = Model::black_scholes) {
        if (unit_doubt(field, value, model) == UnitDoubt::none) return;
        if (!lines) advice = unit_advice(field, value, model);
        lines.add(line);
    }
};

// Reports the doubt, if there is one, about a value that was given outside any table.
void check_unit(Field field, Annual value, Diagnostics& diagnostics,
                Model model = Model::black_scholes);

// Returns the setting that states this field's unit: vol_unit or rate_unit.
Field unit_setting(Field field);

// Parses confidence levels: "0.95,0.99" or "95%,99%". "none" gives an empty list.
std::vector<double> parse_confidence(std::string_view text);

// Parses device numbers, such as "0,0,1". "all" gives an empty list.
std::vector<int> parse_gpus(std::string_view text);

// Reads true or false, yes or no, on or off, and 1 or 0.
std::optional<bool> parse_toggle(std::string_view text);

}  // namespace optmc::io
