// Classifies and normalises the text of a cell.
#include "io/tables/cells.hpp"

#include <algorithm>
#include <cstddef>

#include "io/text/text.hpp"

namespace optmc::io {
namespace {

// In UTF-8, Latin-1's accented capitals are C3 80 to C3 9E. As in ASCII, each differs from its
// small letter by one bit.
char small_letter(char c, std::string_view before) {
    const bool is_accented = before.ends_with('\xc3') && (c & 0xff) < 0x9f;
    return is_letter(c) || is_accented ? static_cast<char>(c | 0x20) : c;
}

}  // namespace

bool all_digits(std::string_view text) {
    return std::ranges::all_of(text, is_digit);
}

bool is_missing(std::string_view text) {
    if (!text.empty() && is_digit(text.back())) {  // the usual case, a number
        return false;
    }
    text = trim(text);
    return text.empty() || text == "-" || text == "--" || text == "\u2013" || text == "\u2014" ||
           same_name(text, "n/a");
}

bool is_spreadsheet_error(std::string_view text) {
    text = trim(text);
    if (!text.starts_with('#')) return false;
    const std::string key = key_of(text);
    return text.ends_with('!') || text.ends_with('?') || text.starts_with("###") ||
           is_among(key, "na nv nd nb") || text.starts_with("#N/A ") ||
           text.find(error_place) != std::string_view::npos;
}

std::vector<std::string_view> list_items(std::string_view text) {
    text = trim(text);
    const bool has_brackets = text.starts_with('[') && text.ends_with(']') && text != "[...]";
    return split(has_brackets ? text.substr(1, text.size() - 2) : text, ';');
}

std::string lower_case(std::string_view text) {
    std::string lower;
    for (const char c : text) lower += small_letter(c, lower);
    return lower;
}

std::string key_of(std::string_view text) {
    std::string key;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char c = text[at];
        if (is_letter(c) || is_digit(c)) {
            key += static_cast<char>(c | 0x20);
        } else if (text.substr(at).starts_with("\u00a0")) {
            ++at;
        } else if (text.substr(at).starts_with("\ufeff")) {  // a byte-order mark
            at += 2;
        } else if ((c & 0x80) != 0) {
            key += small_letter(c, key);
        }
    }
    return key;
}

std::string key_before_unit(std::string_view header) {
    return key_of(header.substr(0, header.find_first_of("([")));
}

std::vector<std::string> words_of(std::string_view text) {
    std::vector<std::string> words;
    char previous = ' ';
    for (const char c : text) {
        if (is_letter(c)) {
            if (!is_letter(previous) || (previous >= 'a' && c < 'a')) words.emplace_back();
            words.back() += static_cast<char>(c | 0x20);
        }
        previous = c;
    }
    return words;
}

bool is_among(std::string_view word, std::string_view words) {
    if (word.empty()) return false;
    for (auto at = words.find(word); at != std::string_view::npos; at = words.find(word, at + 1)) {
        const std::size_t end = at + word.size();
        if ((at == 0 || words[at - 1] == ' ') && (end == words.size() || words[end] == ' ')) {
            return true;
        }
    }
    return false;
}

}  // namespace optmc::io
