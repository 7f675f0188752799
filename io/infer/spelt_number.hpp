// Numbers as spreadsheets and statements spell them: (1,250.00), 4.210,50 EUR, 25 %, 10-.
#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "optmc/names.hpp"

namespace optmc::io {

enum class DecimalMark { point, comma };

// A number whose decimal mark is not known yet, since that is decided for its whole column.
struct SpeltNumber {
    std::string_view digits{};  // with their marks and exponent
    bool negative = false;
    bool percent = false;
    bool currency = false;

    // True if, with `mark` as the decimal mark, every other mark separates groups of thousands.
    [[nodiscard]] bool fits(DecimalMark mark) const;

    // Returns the value times 10^shift, as parse_number does. The caller must apply `percent`.
    [[nodiscard]] std::optional<double> value(DecimalMark mark, int shift = 0) const;
};

// Removes the signs around the digits. Gives nothing if the rest cannot start a number.
std::optional<SpeltNumber> scan_number(std::string_view text);

// True if the text is a number under either decimal mark.
bool is_number(std::string_view text);

// True if the text is only a currency's sign or code.
bool is_currency(std::string_view text);

}  // namespace optmc::io

namespace optmc {

template <>
inline constexpr std::array<std::string_view, 2> names<io::DecimalMark>{"point", "comma"};

}  // namespace optmc
