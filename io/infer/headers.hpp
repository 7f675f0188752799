// What a header says about its column, before the values are examined.
#pragma once

#include <optional>
#include <string_view>

#include "io/fields/fields.hpp"

namespace optmc::io {

// A role is what a column is used for. It is the name of a trade's field, or one of these three.
using Role = std::string_view;
inline constexpr Role symbol_role = "symbol";            // OCC symbols, and tickers for stock
inline constexpr Role asset_class_role = "asset_class";  // stock or option, but not call or put
inline constexpr Role side_role = "side";                // buy or sell: the quantity's sign

inline Role role_of(Field field) {
    return info(field).name;
}

// Gives "--column vol='IV'", for a message that tells the user how to name a column.
inline Message column_setting(Role role, std::string_view header) {
    return message("{} {}={}", mention(Field::column), role, header);
}

// Finds the role with this name, as --column takes it.
std::optional<Role> find_role(std::string_view name);

enum class HeaderUnit {
    none,
    percent,
    basis_points,
    fraction,
    years,
    days,
    day_first,
    month_first,
    short_year_first,  // yy/mm/dd, which is not read
    currency,
    unknown,
};

// Finds the unit in a header such as "Vol (%)", "rate_bps" or "Expiry (dd/mm/yyyy)".
HeaderUnit unit_of_header(std::string_view header);

enum class Strength {
    sure,
    weak,  // used only if the values fit, and no other column has the role
    hint,  // never used, but draws a warning if no column has the role
};

struct Meaning {
    Role role;
    Strength strength;
};

std::optional<Meaning> meaning_of_header(std::string_view header);

// Guesses the role of an unknown header, from a likely misspelling or from one of its words.
std::optional<Role> near_miss(std::string_view header);

}  // namespace optmc::io
