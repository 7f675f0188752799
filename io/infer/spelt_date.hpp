// Dates as spreadsheets and statements spell them: 19.03.2027, Fri Mar 19 2027, 19MAR27, 46465.
#pragma once

#include <array>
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
// date, eight are yyyymmdd, and ten or thirteen are Unix time in seconds or milliseconds.
SpeltDate scan_date(std::string_view text);

// True if the text is a date under either order.
bool is_date(std::string_view text);

}  // namespace optmc::io

namespace optmc {

template <>
inline constexpr std::array<std::string_view, 2> names<io::DateOrder>{"dmy", "mdy"};

}  // namespace optmc
