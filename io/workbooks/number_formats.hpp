// What a cell's number format says that its number means, and the text that means the same.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace optmc::io {

enum class Shows {
    number,
    percent,       // 0.2 as 20%
    percent_sign,  // 20 as 20%, by a sign in quotes
    date,
    time,  // of day, with no date
};

struct NumberFormat {
    Shows shows = Shows::number;
    std::size_t digits = 0;  // the least, where zeros lead, as in the ticker 0700
};

// The formats that have a number and no code (ECMA-376, part 1, 18.8.30).
NumberFormat built_in_format(std::size_t id);

// `code` is such as "0.00%" or "dd/mm/yyyy".
NumberFormat format_of_code(std::string_view code);

// Gives the number with all its digits, "20%", "2027-03-19" or "2027-03-19 16:00:00". It gives
// nothing for a date outside the calendar. Some workbooks count their days from 1904.
std::optional<std::string> text_in_format(double number, NumberFormat format, bool from_1904);

}  // namespace optmc::io
