// Trims and splits text.
#include "io/text/text.hpp"

#include <cstddef>

namespace optmc::io {
namespace {

bool is_visible_ascii(char c) {
    return c > ' ' && c < '\x7f';
}

}  // namespace

std::string_view trim(std::string_view text) {
    if (!text.empty() && is_visible_ascii(text.front()) && is_visible_ascii(text.back())) {
        return text;  // the usual case
    }
    constexpr std::string_view no_break_space = "\xc2\xa0";
    const auto blank = [](char c) { return c == ' ' || (c >= '\t' && c <= '\r'); };
    while (!text.empty() && (blank(text.front()) || text.starts_with(no_break_space))) {
        text.remove_prefix(blank(text.front()) ? 1 : no_break_space.size());
    }
    while (!text.empty() && (blank(text.back()) || text.ends_with(no_break_space))) {
        text.remove_suffix(blank(text.back()) ? 1 : no_break_space.size());
    }
    return text;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
    std::vector<std::string_view> pieces;
    while (true) {
        const std::size_t end = text.find(separator);
        pieces.push_back(trim(text.substr(0, end)));
        if (end == std::string_view::npos) return pieces;
        text.remove_prefix(end + 1);
    }
}

}  // namespace optmc::io
