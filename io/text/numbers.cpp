// Parses decimals and counts, and formats them.
#include "io/text/numbers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <limits>

#include "io/text/text.hpp"

namespace optmc::io {
namespace {

// The parts of a decimal, whose size is whole.fraction * 10^exponent.
struct Decimal {
    bool negative = false;
    std::string_view whole;
    std::string_view fraction;
    std::int64_t exponent = 0;
};

bool take(std::string_view& text, std::string_view prefix) {
    const bool found = !text.empty() && text[0] == prefix[0] && text.starts_with(prefix);
    text.remove_prefix(found ? prefix.size() : 0);
    return found;
}

// Removes a leading sign, and returns true if it was a minus: '-' or the typeset U+2212.
bool take_sign(std::string_view& text) {
    return !take(text, "+") && (take(text, "-") || take(text, "\xe2\x88\x92"));
}

template <class Number>
std::optional<Number> convert(std::string_view text) {
    Number value{};
    const char* const end = text.data() + text.size();
    const auto [stop, error] = std::from_chars(text.data(), end, value);
    return error == std::errc{} && stop == end ? std::optional{value} : std::nullopt;
}

std::optional<Decimal> scan(std::string_view text) {
    Decimal decimal;
    decimal.negative = take_sign(text);
    decimal.whole = take_digits(text);
    if (take(text, ".")) decimal.fraction = take_digits(text);
    if (take(text, "e") || take(text, "E")) {
        const bool negative = take_sign(text);
        const auto exponent = convert<int>(take_digits(text));
        if (!exponent) return std::nullopt;
        decimal.exponent = negative ? -*exponent : *exponent;
    }
    if (!text.empty() || (decimal.whole.empty() && decimal.fraction.empty())) return std::nullopt;
    return decimal;
}

// Removes a trailing k, M, G, B or T from `text`, and returns its power of ten.
int strip_multiple(std::string_view& text) {
    int power = 0;
    switch (text.empty() ? '\0' : text.back() | 0x20) {
        case 'k': power = 3; break;
        case 'm': power = 6; break;
        case 'g':
        case 'b': power = 9; break;
        case 't': power = 12; break;
        default: return 0;
    }
    text = trim(text.substr(0, text.size() - 1));
    return power;
}

// Removes the thousands marks. Gives nothing unless they separate groups of three digits.
std::optional<std::string> without_marks(std::string_view text) {
    std::string plain{take_digits(text)};
    const bool can_lead = !plain.empty() && plain.size() <= 3 && plain.front() != '0';
    while (take(text, ",") || take(text, "_")) {
        const std::string_view group = take_digits(text);
        if (!can_lead || group.size() != 3) return std::nullopt;
        plain += group;
    }
    return plain += text;
}

}  // namespace

std::string_view take_digits(std::string_view& text) {
    std::size_t count = 0;
    while (count < text.size() && text[count] >= '0' && text[count] <= '9') ++count;
    const std::string_view digits = text.substr(0, count);
    text.remove_prefix(count);
    return digits;
}

int digits_value(std::string_view text, std::size_t most) {
    return text.size() <= most ? static_cast<int>(convert<unsigned>(text).value_or(0)) : 0;
}

std::optional<double> parse_number(std::string_view text, int shift) {
    text = trim(text);
    if (shift == 0 && !text.empty() && text[0] >= '0' && text[0] <= '9') {  // the usual case
        if (const auto plain = convert<double>(text)) return plain;
    }
    const auto decimal = scan(text);
    if (!decimal) return std::nullopt;
    const auto size = convert<double>(
        fmt::format("0{}.{}0e{}", decimal->whole, decimal->fraction, decimal->exponent + shift));
    if (!size) return std::nullopt;
    return decimal->negative && *size != 0 ? -*size : *size;
}

std::optional<std::uint64_t> parse_count(std::string_view text) {
    text = trim(text);
    const int multiple = strip_multiple(text);
    const auto plain = without_marks(text);
    const auto decimal = plain ? scan(*plain) : std::nullopt;
    if (!decimal || decimal->negative) return std::nullopt;
    if (decimal->fraction == "000" && decimal->whole.size() <= 3 &&
        decimal->exponent + multiple == 0) {
        return std::nullopt;
    }
    std::string digits = fmt::format("0{}{}", decimal->whole, decimal->fraction);
    std::int64_t zeros = decimal->exponent + multiple - std::ssize(decimal->fraction);
    for (; zeros < 0 && digits.size() > 1 && digits.back() == '0'; ++zeros) digits.pop_back();
    if (zeros < 0 || zeros > std::numeric_limits<std::uint64_t>::digits10) return std::nullopt;
    return convert<std::uint64_t>(digits.append(zeros, '0'));
}

bool strip_percent(std::string_view& text) {
    text = trim(text);
    const bool found = text.ends_with('%');
    text.remove_suffix(found ? 1 : 0);
    return found;
}

double move_point(double value, int places) {
    // The multiplication is used only outside the range of a double, to give infinity or zero.
    return parse_number(fmt::format("{}", value), places).value_or(value * std::pow(10, places));
}

std::string with_commas(std::uint64_t count) {
    return fmt::format("{}", fmt::group_digits(count));
}

std::string as_percent(double fraction) {
    return fmt::format("{}%", move_point(fraction, 2));
}

}  // namespace optmc::io
