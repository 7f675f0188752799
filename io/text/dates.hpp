// Calendar dates, and the years between them.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

#include "pricing/position/day_count.hpp"

namespace optmc::io {

using Date = std::chrono::year_month_day;

// Nothing for a day that the calendar lacks, or a year outside 1900 to 2999.
std::optional<Date> make_date(int year, int month, int day);

// Only the spellings that put the year first, since they have one reading: 2027-01-15, 2027/1/15,
// 2027.01.15 and 20270115.
std::optional<Date> parse_date(std::string_view text);

// 2027-01-15.
std::string format_date(Date date);

double years_between(Date start, Date end, DayCount day_count);

}  // namespace optmc::io
