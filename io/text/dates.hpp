// Calendar dates, and the years between them.
#pragma once

#include <array>
#include <chrono>
#include <optional>
#include <string>
#include <string_view>

#include "optmc/names.hpp"

namespace optmc::io {

using Date = std::chrono::year_month_day;

enum class DayCount {
    actual_365,  // actual days / 365
    actual_360,  // actual days / 360
    thirty_360,  // bond basis: a 31st is the 30th, at the end only if the start is a 30th or 31st
};

// Nothing for a day that the calendar lacks, or a year outside 1900 to 2999.
std::optional<Date> make_date(int year, int month, int day);

// Only the spellings that put the year first, since they have one reading: 2027-01-15, 2027/1/15,
// 2027.01.15 and 20270115.
std::optional<Date> parse_date(std::string_view text);

// 2027-01-15.
std::string format_date(Date date);

double years_between(Date start, Date end, DayCount day_count);

}  // namespace optmc::io

namespace optmc {

template <>
inline constexpr std::array<std::string_view, 3> names<io::DayCount>{"act/365f", "act/360",
                                                                     "30/360"};

}  // namespace optmc
