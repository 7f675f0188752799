#include "pricing/text/display.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/locale/utf.hpp>
#include <cstddef>
#include <numeric>
#include <vector>

namespace optmc {
namespace {

char folded(char c) {
    if (c == '-' || c == ' ') return '_';
    return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
}

// Counts the insertions, deletions, replacements and swaps of neighbours that turn `a` into `b`.
std::size_t edit_distance(std::string_view a, std::string_view b) {
    std::vector<std::size_t> older(b.size() + 1);
    std::vector<std::size_t> previous(b.size() + 1);
    std::vector<std::size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    const auto same = [&](std::size_t i, std::size_t j) { return folded(a[i]) == folded(b[j]); };
    for (std::size_t i = 0; i < a.size(); ++i) {
        older.swap(previous);
        previous.swap(row);
        row[0] = i + 1;
        for (std::size_t j = 0; j < b.size(); ++j) {
            row[j + 1] =
                std::min({row[j] + 1, previous[j + 1] + 1, previous[j] + (same(i, j) ? 0 : 1)});
            if (i > 0 && j > 0 && same(i, j - 1) && same(i - 1, j)) {
                row[j + 1] = std::min(row[j + 1], older[j - 1] + 1);
            }
        }
    }
    return row.back();
}

// Removes the first character of `text`, which may not be empty. If the bytes there are not valid
// UTF-8, this removes one byte and gives nothing.
std::optional<char32_t> take_character(std::string_view& text) {
    namespace utf = boost::locale::utf;
    const char* next = text.data();
    const utf::code_point code = utf::utf_traits<char>::decode(next, next + text.size());
    const bool valid = code != utf::illegal && code != utf::incomplete;
    text.remove_prefix(valid ? next - text.data() : 1);
    return valid ? std::optional<char32_t>{code} : std::nullopt;
}

// True for the C0 and C1 controls, and for the marks that change the direction of text.
bool is_control(char32_t code) {
    return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069);
}

}  // namespace

bool same_name(std::string_view a, std::string_view b) {
    return std::ranges::equal(a, b, {}, folded, folded);
}

std::optional<std::string_view> closest(std::string_view name,
                                        std::span<const std::string_view> candidates) {
    constexpr std::size_t longest_name = 64;
    if (name.size() > longest_name) return std::nullopt;
    std::optional<std::string_view> best;
    std::size_t best_distance = name.size() <= 4 ? 2 : 3;
    for (const std::string_view candidate : candidates) {
        if (name.size() >= candidate.size() + best_distance ||
            candidate.size() >= name.size() + best_distance) {
            continue;
        }
        if (const std::size_t distance = edit_distance(name, candidate); distance < best_distance) {
            best = candidate;
            best_distance = distance;
        }
    }
    // If no name is a near misspelling, accept an abbreviation ("div") or a longer form
    // ("volatility").
    for (const std::string_view candidate : candidates) {
        const std::size_t shared = std::min(name.size(), candidate.size());
        if (!best && shared >= 3 &&
            same_name(name.substr(0, shared), candidate.substr(0, shared))) {
            best = candidate;
        }
    }
    return best;
}

bool is_utf8(std::string_view text) {
    text.remove_prefix(std::ranges::find_if(text, [](char c) { return (c & 0x80) != 0; }) -
                       text.begin());
    while (!text.empty()) {
        if (!take_character(text)) return false;
    }
    return true;
}

std::string spell_controls(std::string_view text, std::string (*spell)(char32_t)) {
    if (std::ranges::all_of(text, [](char c) { return c >= ' ' && c < '\x7f'; })) {
        return std::string{text};
    }
    std::string result;
    result.reserve(text.size());
    while (!text.empty()) {
        const char* const start = text.data();
        const auto code = take_character(text);
        if (!code) {
            result += "\ufffd";
        } else if (is_control(*code)) {
            result += spell(*code);
        } else {
            result.append(start, text.data());
        }
    }
    return result;
}

std::string escape_of(char32_t code) {
    return fmt::format("\\{}{:02x}", code < 0x100 ? 'x' : 'u', unsigned{code});
}

std::string printable(std::string_view text) {
    return spell_controls(text, escape_of);
}

std::string in_quotes(std::string_view text) {
    constexpr std::size_t longest = 120;
    return fmt::format("'{}{}'", printable(text.substr(0, longest)),
                       text.size() > longest ? "..." : "");
}

}  // namespace optmc
