// Calendar dates, and the years between them.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

#include "pricing/position/day_count.hpp"

namespace optmc::io {

using Date = std::chrono::year_month_day;

// Gives nothing for an invalid date, or for a year outside 1900 to 2999.
std::optional<Date> make_date(int year, int month, int day);

// Accepts only the spellings with the year first, because they are unambiguous: 2027-01-15,
// 2027/1/15, 2027.01.15 and 20270115.
std::optional<Date> parse_date(std::string_view text);

// Formats a date as 2027-01-15.
std::string format_date(Date date);

Date add_days(Date date, int days);

// A day that the month lacks becomes its last: a month after 31 January is 28 February.
Date add_months(Date date, int months);

double years_between(Date start, Date end, DayCount day_count);

}  // namespace optmc::io
