// Tells dates and percentages from plain numbers, and spells each without rounding it.
#include "io/workbooks/number_formats.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>

#include "io/tables/cells.hpp"
#include "io/text/dates.hpp"

namespace optmc::io {
namespace {

// The point is moved in the text, because 0.07 * 100 is not 7.
std::string in_percent(double fraction) {
    std::string digits = fmt::to_string(std::abs(fraction));
    if (const std::size_t e = digits.find('e'); e != std::string::npos) {
        digits = fmt::format("{}e{}", digits.substr(0, e), std::stoi(digits.substr(e + 1)) + 2);
    } else {
        const std::size_t point = std::min(digits.find('.'), digits.size());
        digits.erase(point, 1);
        digits.resize(std::max(digits.size(), point + 2), '0');
        if (digits.size() > point + 2) digits.insert(point + 2, ".");
        digits.erase(0, std::min(digits.find_first_not_of('0'), point + 1));
    }
    return fmt::format("{}{}%", fraction < 0 ? "-" : "", digits);
}

std::optional<std::string> in_calendar(double serial, Shows shows, bool from_1904) {
    using namespace std::chrono;
    constexpr double last_serial = 2'958'465;  // 31 December 9999
    if (serial < 0 || serial > last_serial) return std::nullopt;
    const seconds whole{std::llround(serial * 86'400)};
    const days count = floor<days>(whole);
    const hh_mm_ss clock{whole - count};
    const std::string time = fmt::format("{:02}:{:02}:{:02}", clock.hours().count(),
                                         clock.minutes().count(), clock.seconds().count());
    if (shows == Shows::time && count == days{0}) return time;
    // Excel counts a 29 February 1900, so its days from March on are counted from 30 December.
    const sys_days zero = from_1904 ? 1904y / January / 1 : 1899y / December / 30;
    const std::string date = format_date(zero + count);
    return whole == count ? date : fmt::format("{} {}", date, time);
}

}  // namespace

NumberFormat built_in_format(std::size_t id) {
    const auto within = [&](std::size_t first, std::size_t last) {
        return id >= first && id <= last;
    };
    if (within(9, 10) || within(67, 68)) return {Shows::percent};
    if (within(18, 21) || within(32, 33) || within(45, 47)) return {Shows::time};
    if (within(14, 22) || within(27, 36) || within(50, 58) || within(71, 81)) return {Shows::date};
    return {};
}

NumberFormat format_of_code(std::string_view code) {
    std::string symbols;   // those that format the number
    std::string literals;  // those that are only shown
    for (std::size_t at = 0; at < code.size() && code[at] != ';'; ++at) {
        if (code[at] == '"' || code[at] == '[') {  // brackets hold a colour, a locale or a currency
            const std::size_t end =
                std::min(code.find(code[at] == '[' ? ']' : '"', at + 1), code.size());
            literals += code.substr(at, end - at);
            at = end;
        } else if (code[at] == '\\') {
            literals += code.substr(++at, 1);
        } else if (code[at] == '_' || code[at] == '*') {  // padding, by the next character
            ++at;
        } else {
            symbols += code[at];
        }
    }
    symbols = lower_case(symbols);
    const auto has = [&](std::string_view any) {
        return symbols.find_first_of(any) != std::string::npos;
    };
    if (has("dy")) return {Shows::date};
    if (has("hs")) return {Shows::time};
    if (has("m") && !has("0#")) return {Shows::date};
    if (has("%")) return {Shows::percent};
    if (literals.find('%') != std::string::npos) return {Shows::percent_sign};
    constexpr std::size_t most_digits = 20;
    const bool is_padded = symbols.find_first_not_of('0') == std::string::npos;
    return {.digits = is_padded ? std::min(symbols.size(), most_digits) : 0};
}

std::optional<std::string> text_in_format(double number, NumberFormat format, bool from_1904) {
    switch (format.shows) {
        case Shows::percent: return in_percent(number);
        case Shows::percent_sign: return fmt::format("{}%", number);
        case Shows::date:
        case Shows::time: return in_calendar(number, format.shows, from_1904);
        case Shows::number: break;
    }
    std::string text = fmt::to_string(number);
    if (text.size() < format.digits && all_digits(text)) {
        text.insert(0, format.digits - text.size(), '0');
    }
    return text;
}

}  // namespace optmc::io
