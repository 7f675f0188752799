// What a header says its column is, before the values are looked at.
#pragma once

#include <optional>
#include <string_view>

#include "io/fields/fields.hpp"

namespace optmc::io {

// What a column is for: the name of a field of a position, or one of these.
using Role = std::string_view;
inline constexpr Role symbol_role = "symbol";            // OCC symbols, and tickers for stock
inline constexpr Role asset_class_role = "asset_class";  // stock or option, but not call or put
inline constexpr Role side_role = "side";                // buy or sell: the quantity's sign

inline Role role_of(Field field) {
    return info(field).name;
}

// "--column vol='IV'": how the user gives the column with this header a role.
inline Message column_setting(Role role, std::string_view header) {
    return message("{} {}={}", mention(Field::column), role, header);
}

// For --column.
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

// Of "Vol (%)", "rate_bps", "Maturity [days]" or "Expiry (dd/mm/yyyy)".
HeaderUnit unit_of_header(std::string_view header);

enum class Strength {
    sure,
    weak,  // only if the values fit, and no other column has the role
    hint,  // never taken, but worth a warning if no column has the role
};

struct Meaning {
    Role role;
    Strength strength;
};

std::optional<Meaning> meaning_of_header(std::string_view header);

// The role that an unknown header is most likely a slip for, or has among its words.
std::optional<Role> near_miss(std::string_view header);

}  // namespace optmc::io
