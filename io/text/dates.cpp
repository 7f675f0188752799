// Parses and formats dates, and applies the day counts.
#include "io/text/dates.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>

#include "io/text/numbers.hpp"
#include "io/text/text.hpp"

namespace optmc::io {
namespace {

struct DateParts {
    int year;
    int month;
    int day;
};

DateParts parts_of(Date date) {
    return {int{date.year()}, static_cast<int>(unsigned{date.month()}),
            static_cast<int>(unsigned{date.day()})};
}

std::optional<Date> from_digits(std::string_view year, std::string_view month,
                                std::string_view day) {
    return make_date(digits_value(year, 4), digits_value(month, 2), digits_value(day, 2));
}

int days_30_360(DateParts start, DateParts end) {
    const int start_day = std::min(start.day, 30);
    const int end_day = start_day == 30 ? std::min(end.day, 30) : end.day;
    return 360 * (end.year - start.year) + 30 * (end.month - start.month) + (end_day - start_day);
}

}  // namespace

std::optional<Date> make_date(int year, int month, int day) {
    if (year < 1900 || year > 2999 || month < 1 || month > 12 || day < 1 || day > 31) {
        return std::nullopt;
    }
    const Date date = std::chrono::year{year} / month / day;
    return date.ok() ? std::optional{date} : std::nullopt;
}

std::optional<Date> parse_date(std::string_view text) {
    text = trim(text);
    if (text.size() < 8) return std::nullopt;
    const char separator = text[4];
    if (separator != '-' && separator != '/' && separator != '.') {
        return text.size() == 8 ? from_digits(text.substr(0, 4), text.substr(4, 2), text.substr(6))
                                : std::nullopt;
    }
    const std::size_t second = text.find(separator, 5);
    if (second == std::string_view::npos) return std::nullopt;
    return from_digits(text.substr(0, 4), text.substr(5, second - 5), text.substr(second + 1));
}

std::string format_date(Date date) {
    const auto [year, month, day] = parts_of(date);
    return fmt::format("{:04}-{:02}-{:02}", year, month, day);
}

Date add_days(Date date, int days) {
    return std::chrono::sys_days{date} + std::chrono::days{days};
}

Date add_months(Date date, int months) {
    const Date moved = date + std::chrono::months{months};
    return moved.ok() ? moved : Date{moved.year() / moved.month() / std::chrono::last};
}

double years_between(Date start, Date end, DayCount day_count) {
    if (day_count == DayCount::thirty_360) {
        return days_30_360(parts_of(start), parts_of(end)) / 360.0;
    }
    const auto days = (std::chrono::sys_days{end} - std::chrono::sys_days{start}).count();
    return static_cast<double>(days) / (day_count == DayCount::actual_360 ? 360 : 365);
}

}  // namespace optmc::io
