// Dates as spreadsheets and statements spell them: 19.03.2027, Fri Mar 19 2027, 19MAR27, 46465.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>

#include "io/text/dates.hpp"
#include "optmc/names.hpp"

namespace optmc::io {

enum class DateOrder { dmy, mdy };

// A date under both orders of day and month, since the order is decided for its whole column. For
// most spellings the two are the same.
struct SpeltDate {
    std::optional<Date> day_first{};
    std::optional<Date> month_first{};

    [[nodiscard]] std::optional<Date> value(DateOrder order) const {
        return order == DateOrder::dmy ? day_first : month_first;
    }
};

// A time of day is dropped. Years 00 to 69 are 2000 to 2069. Five digits are a spreadsheet's serial
// date, eight are yyyymmdd, and more are Unix time, unless they may be a date and an hour.
SpeltDate scan_date(std::string_view text);

// `most_digits` is the length of the longest Unix time in the column, which gives the unit: 9 or 10
// for seconds, up to 13 for milliseconds, and so on to nanoseconds.
std::optional<std::chrono::sys_seconds> scan_unix_time(std::string_view text,
                                                       std::size_t most_digits);

// True if the text ends with a time of day other than midnight.
bool has_time_of_day(std::string_view text);

// True if the text is a date under either order.
bool is_date(std::string_view text);

}  // namespace optmc::io

namespace optmc {

template <>
inline constexpr std::array<std::string_view, 2> names<io::DateOrder>{"dmy", "mdy"};

}  // namespace optmc
