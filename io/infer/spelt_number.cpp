// Parses a number with its signs, currency and thousands marks.
#include "io/infer/spelt_number.hpp"

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>

#include "io/tables/cells.hpp"
#include "io/text/numbers.hpp"
#include "io/text/text.hpp"

namespace optmc::io {
namespace {

using Signs = std::span<const std::string_view>;

// Minor units (p, GBp, cents) are left out, because the number would have to be scaled.
constexpr auto currencies = std::to_array<std::string_view>(
    {"US$", "HK$",    "NZ$",    "CA$",    "AU$",    "A$",     "C$",  "R$",  "S$",
     "$",   "\u20ac", "\u00a3", "\u00a5", "\u20b9", "\u20a9", "USD", "EUR", "GBP",
     "CHF", "JPY",    "CAD",    "AUD",    "NZD",    "HKD",    "SGD", "CNY", "INR",
     "KRW", "SEK",    "NOK",    "DKK",    "PLN",    "BRL",    "MXN", "ZAR", "kr"});
constexpr auto minuses = std::to_array<std::string_view>({"-", "\u2212", "\u2013"});
constexpr auto pluses = std::to_array<std::string_view>({"+"});
constexpr auto percents = std::to_array<std::string_view>({"%"});
constexpr auto narrow_blanks = std::to_array<std::string_view>({"\u202f", "\u2009"});
constexpr auto group_marks = std::to_array<std::string_view>(
    {",", ".", " ", "'", "_", "\u00a0", "\u202f", "\u2009", "\u2019"});

bool take_front(std::string_view& text, Signs signs) {
    const auto sign = std::ranges::find_if(signs, [&](auto s) {
        return !text.empty() && text.front() == s.front() && text.starts_with(s);
    });
    text = sign == signs.end() ? text : trim(text.substr(sign->size()));
    return sign != signs.end();
}

bool take_back(std::string_view& text, Signs signs) {
    const auto sign = std::ranges::find_if(signs, [&](auto s) {
        return !text.empty() && text.back() == s.back() && text.ends_with(s);
    });
    text = sign == signs.end() ? text : trim(text.substr(0, text.size() - sign->size()));
    return sign != signs.end();
}

bool take_brackets(std::string_view& text) {
    const bool found = text.starts_with('(') && text.ends_with(')');
    text = found ? trim(text.substr(1, text.size() - 2)) : text;
    return found;
}

// Moves the groups of digits after the first from `text` to `plain`. Returns true if they all have
// three digits or, as in India's 12,34,567, all but the last have two.
bool take_groups(std::string_view& text, std::string_view mark, std::string& plain) {
    const std::size_t first = plain.size();
    bool threes = first <= 3;
    bool twos = first <= 2 && mark == ",";
    if (plain.empty() || plain.front() == '0') return false;
    while (text.starts_with(mark)) {
        text.remove_prefix(mark.size());
        const std::string_view group = take_digits(text);
        threes = threes && group.size() == 3;
        twos = twos && group.size() == (text.starts_with(mark) ? 2 : 3);
        plain += group;
    }
    return threes || twos;
}

bool is_exponent(std::string_view text) {
    if (!text.starts_with('e') && !text.starts_with('E')) return false;
    text.remove_prefix(text.size() > 1 && (text[1] == '+' || text[1] == '-') ? 2 : 1);
    return !text.empty() && all_digits(text);
}

// Rewrites the digits with a decimal point and no thousands marks, if they fit `mark`.
std::optional<std::string> plain_form(std::string_view text, DecimalMark mark) {
    const char decimal = mark == DecimalMark::point ? '.' : ',';
    std::string plain{take_digits(text)};
    bool grouped = false;
    if (!text.empty() && text.front() != decimal && !is_letter(text.front())) {
        const auto* const group_mark =
            std::ranges::find_if(group_marks, [&](auto m) { return text.starts_with(m); });
        grouped = group_mark != group_marks.end() && take_groups(text, *group_mark, plain);
        if (!grouped) return std::nullopt;
    }
    if (text.starts_with(decimal)) {
        text.remove_prefix(1);
        plain.append(".").append(take_digits(text));
    }
    if (plain.empty() || plain == "." || (!text.empty() && (grouped || !is_exponent(text)))) {
        return std::nullopt;
    }
    return plain += text;
}

}  // namespace

bool SpeltNumber::fits(DecimalMark mark) const {
    // The usual case, such as 0.25, is decided without a copy.
    std::string_view rest = digits;
    if (!take_digits(rest).empty() && rest.starts_with('.') && rest.size() != 4 &&
        all_digits(rest.substr(1))) {
        return mark == DecimalMark::point;
    }
    return plain_form(digits, mark).has_value();
}

std::optional<double> SpeltNumber::value(DecimalMark mark, int shift) const {
    // Most numbers need no rewriting.
    auto size = mark == DecimalMark::point ? parse_number(digits, shift) : std::nullopt;
    if (const auto plain = size ? std::nullopt : plain_form(digits, mark)) {
        size = parse_number(*plain, shift);
    }
    return size && negative && *size != 0 ? -*size : size;
}

std::optional<SpeltNumber> scan_number(std::string_view text) {
    SpeltNumber number;
    bool has_sign = false;
    text = trim(text);
    // Remove signs from the outside in, one of each kind: -$5, $-5, ($5), $(5), (5)% and (5%) all
    // occur.
    while (!text.empty() && !(is_digit(text.front()) && is_digit(text.back()))) {
        if (!number.percent && !number.currency && take_back(text, percents)) {
            number.percent = true;
        } else if (!has_sign &&
                   (take_front(text, minuses) || take_brackets(text) || take_back(text, minuses))) {
            has_sign = number.negative = true;
        } else if (!has_sign && take_front(text, pluses)) {
            has_sign = true;
        } else if (!number.percent && !number.currency &&
                   (take_front(text, currencies) || take_back(text, currencies))) {
            number.currency = true;
        } else if (!take_back(text, narrow_blanks)) {
            break;
        }
    }
    number.digits = text;
    const bool can_start = !text.empty() && (is_digit(text[0]) || text[0] == '.' || text[0] == ',');
    return can_start ? std::optional{number} : std::nullopt;
}

bool is_number(std::string_view text) {
    const auto number = scan_number(text);
    return number && (number->fits(DecimalMark::point) || number->fits(DecimalMark::comma));
}

bool is_currency(std::string_view text) {
    return std::ranges::count(currencies, trim(text)) > 0;
}

}  // namespace optmc::io
