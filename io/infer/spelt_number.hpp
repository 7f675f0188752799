// Numbers as spreadsheets and statements spell them: (1,250.00), 4.210,50 EUR, 25 %, 10-.
#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "optmc/names.hpp"

namespace optmc::io {

enum class DecimalMark { point, comma };

// A number whose decimal mark is not known yet: that is decided for its whole column.
struct SpeltNumber {
    std::string_view digits{};  // with their marks and exponent
    bool negative = false;
    bool percent = false;
    bool currency = false;

    // Whether every other mark then stands between groups of thousands.
    [[nodiscard]] bool fits(DecimalMark mark) const;

    // Times 10^shift, as for parse_number; the percent sign is left to the caller.
    [[nodiscard]] std::optional<double> value(DecimalMark mark, int shift = 0) const;
};

// Takes off the signs around the digits. Nothing if what is left cannot start a number.
std::optional<SpeltNumber> scan_number(std::string_view text);

// Under either decimal mark.
bool is_number(std::string_view text);

// A currency's sign or code, and nothing else.
bool is_currency(std::string_view text);

}  // namespace optmc::io

namespace optmc {

template <>
inline constexpr std::array<std::string_view, 2> names<io::DecimalMark>{"point", "comma"};

}  // namespace optmc
