// Parses a date in any of the usual spellings.
#include "io/infer/spelt_date.hpp"

#include <algorithm>
#include <charconv>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>

#include "io/tables/cells.hpp"
#include "io/text/numbers.hpp"
#include "io/text/text.hpp"

namespace optmc::io {
namespace {

// The names of the months in English, German and French.
constexpr std::array<std::string_view, 12> months{
    "jan january januar janv janvier",
    "feb february februar f\u00e9vr f\u00e9vrier",
    "mar march m\u00e4r mrz m\u00e4rz mars",
    "apr april avr avril",
    "may mai",
    "jun june juni juin",
    "jul july juli juil juillet",
    "aug august ao\u00fbt",
    "sep sept september septembre",
    "oct october okt oktober octobre",
    "nov november novembre",
    "dec december dez dezember d\u00e9c d\u00e9cembre",
};
constexpr std::string_view weekdays =
    "mon tue tues wed thu thur thurs fri sat sun monday tuesday wednesday thursday friday saturday "
    "sunday";

SpeltDate one_reading(std::optional<Date> date) {
    return {date, date};
}

// These give 0 for text that cannot be that part of a date.
int year_of(std::string_view part) {
    if ((part.size() != 2 && part.size() != 4) || !all_digits(part)) return 0;
    const int year = digits_value(part, 4);
    return part.size() == 4 ? year : year + (year < 70 ? 2000 : 1900);
}

int named_month(std::string_view part) {
    if (is_digit(part.front())) return 0;
    const std::string key = key_of(part);
    const auto* const month =
        std::ranges::find_if(months, [&](auto spellings) { return is_among(key, spellings); });
    return month == months.end() ? 0 : static_cast<int>(month - months.begin()) + 1;
}

// 2027031916 is 16:00 on 19 March 2027 as well as a Unix time in 2034, and 202703191600 is also one
// in 1976. Only a round Unix time is trusted: midnight in seconds, or a half hour in milliseconds.
bool may_be_date_and_hour(std::string_view digits) {
    if ((digits.size() != 10 && digits.size() != 12) || !parse_date(digits.substr(0, 8))) {
        return false;
    }
    const std::uint64_t round = digits.size() == 10 ? 86'400 : 1'800'000;
    return digits.substr(8, 2) <= "24" && parse_count(digits).value_or(0) % round != 0;
}

SpeltDate from_unix_time(std::string_view text, std::size_t digits) {
    const auto time = scan_unix_time(text, digits);
    return time ? one_reading(std::chrono::floor<std::chrono::days>(*time)) : SpeltDate{};
}

SpeltDate from_count(std::string_view digits) {
    using namespace std::chrono;
    constexpr sys_days serial_zero = 1899y / December / 30;
    if (digits.starts_with('0') || may_be_date_and_hour(digits)) return {};
    if (digits.size() == 5) return one_reading(serial_zero + days{digits_value(digits, 5)});
    if (digits.size() == 8) return one_reading(parse_date(digits));
    // Fourteen digits are more often a date and a time than microseconds before 1973.
    return digits.size() == 14 ? SpeltDate{} : from_unix_time(digits, digits.size());
}

// Removes a trailing time of day, such as " 16:00", "T16:00:00.000Z" or ", 4:00 PM EST".
std::string_view without_time(std::string_view text) {
    const std::size_t colon = text.find(':');
    const std::size_t start =
        colon == std::string_view::npos ? std::string_view::npos : text.find_last_of("T ", colon);
    if (start == std::string_view::npos) return text;
    const std::string_view hour = text.substr(start + 1, colon - start - 1);
    const bool is_time = !hour.empty() && hour.size() <= 2 && all_digits(hour) &&
                         colon + 1 < text.size() && is_digit(text[colon + 1]);
    return is_time ? text.substr(0, start) : text;
}

using Parts = std::array<std::string_view, 3>;

// Splits a date into runs of digits and runs of letters, skipping a weekday and the "th" of "19th".
// Gives nothing unless there are exactly three.
std::optional<Parts> three_parts(std::string_view text) {
    const auto in_word = [](char c) { return is_letter(c) || (c & 0x80) != 0; };
    Parts parts;
    std::size_t count = 0;
    while (!(text = trim(text)).empty()) {
        if (std::string_view{",./-'"}.find(text.front()) != std::string_view::npos) {
            text.remove_prefix(1);
            continue;
        }
        const bool digits = is_digit(text.front());
        const auto* const end = std::ranges::find_if_not(
            text, [&](char c) { return digits ? is_digit(c) : in_word(c); });
        const std::string_view part = trim(text.substr(0, end - text.begin()));
        text.remove_prefix(end - text.begin());
        if (!digits && is_among(key_of(part), count == 0 ? weekdays : "st nd rd th")) continue;
        if (part.empty() || count == parts.size()) return std::nullopt;
        parts.at(count++) = part;
    }
    return count == parts.size() ? std::optional{parts} : std::nullopt;
}

}  // namespace

SpeltDate scan_date(std::string_view text) {
    text = trim(without_time(trim(text)));
    if (const auto date = parse_date(text)) return one_reading(date);
    const std::size_t mark = text.find_first_of(".,");
    if (all_digits(text.substr(0, mark)) &&
        (mark == std::string_view::npos || all_digits(text.substr(mark + 1)))) {
        return from_count(text.substr(0, mark));
    }
    if (text.starts_with('-')) return from_unix_time(text, text.substr(0, mark).size() - 1);
    const auto parts = three_parts(text);
    if (!parts) return {};
    const auto [first, second, third] = *parts;
    if (const int month = named_month(first)) {
        return one_reading(make_date(year_of(third), month, digits_value(second, 2)));
    }
    if (first.size() == 4) {
        const int month = std::max(named_month(second), digits_value(second, 2));
        return one_reading(make_date(year_of(first), month, digits_value(third, 2)));
    }
    if (const int month = named_month(second)) {
        return one_reading(make_date(year_of(third), month, digits_value(first, 2)));
    }
    if (text.find_first_of(",'") !=
        std::string_view::npos) {  // 1,12.27 is a broken number, not a date
        return {};
    }
    return {
        .day_first = make_date(year_of(third), digits_value(second, 2), digits_value(first, 2)),
        .month_first = make_date(year_of(third), digits_value(first, 2), digits_value(second, 2))};
}

bool has_time_of_day(std::string_view text) {
    const std::size_t start = without_time(text).size() + 1;
    if (start > text.size()) return false;
    const std::string_view time = text.substr(start);
    return !time.starts_with("00:00") && !time.starts_with("0:00") &&
           !(time.starts_with("12:00") && key_of(time).find("am") != std::string::npos);
}

std::optional<std::chrono::sys_seconds> scan_unix_time(std::string_view text,
                                                       std::size_t most_digits) {
    using namespace std::chrono;
    text = trim(text);
    std::int64_t count = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
    const std::string_view rest = text.substr(end - text.data());
    const bool is_whole =
        rest.empty() || ((rest[0] == '.' || rest[0] == ',') && all_digits(rest.substr(1)));
    if (error != std::errc{} || !is_whole || most_digits < 9 || most_digits > 19)
        return std::nullopt;
    for (std::size_t digits = 10; digits < most_digits; digits += 3) count /= 1000;
    const sys_seconds time{seconds{count}};
    const bool is_in_range =
        time >= sys_days{1900y / January / 1} && time < sys_days{3000y / January / 1};
    return is_in_range ? std::optional{time} : std::nullopt;
}

bool is_date(std::string_view text) {
    const SpeltDate date = scan_date(text);
    return date.day_first || date.month_first;
}

}  // namespace optmc::io
