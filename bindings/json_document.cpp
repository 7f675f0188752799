// Finds values by path in JSON that io::JsonWriter wrote.
#include "bindings/json_document.hpp"

#include <algorithm>
#include <charconv>

namespace optmc::bindings {
namespace {

constexpr std::string_view between_values = " \n,:";

// Of the value that `json` starts with.
std::size_t length_of_value(std::string_view json) {
    if (json[0] != '"' && json[0] != '[' && json[0] != '{') return json.find_first_of(" \n,]}");
    std::size_t at = 0;
    int depth = 0;
    do {
        const char c = json[at++];
        if (c == '"') {
            while (json[at] != '"') at += json[at] == '\\' ? 2 : 1;
            ++at;
        } else if (c == '[' || c == '{') {
            ++depth;
        } else if (c == ']' || c == '}') {
            --depth;
        }
    } while (depth > 0);
    return at;
}

// The writer escapes only control characters, none of which is beyond U+FFFF.
void append_utf8(std::string& text, unsigned code) {
    const auto byte = [&](unsigned bits) { text += static_cast<char>(bits); };
    if (code < 0x80) return byte(code);
    if (code < 0x800) {
        byte(0xc0 | code >> 6);
    } else {
        byte(0xe0 | code >> 12);
        byte(0x80 | (code >> 6 & 0x3f));
    }
    byte(0x80 | (code & 0x3f));
}

}  // namespace

const std::vector<std::string_view>& JsonDocument::items_of(std::string_view container) {
    if (const auto known = items_.find(container.data()); known != items_.end()) {
        return known->second;
    }
    std::vector<std::string_view> items;
    for (std::string_view rest = container.substr(1);;) {
        rest.remove_prefix(rest.find_first_not_of(between_values));
        if (rest.front() == ']' || rest.front() == '}') break;
        rest.remove_prefix(items.emplace_back(rest.substr(0, length_of_value(rest))).size());
    }
    return items_[container.data()] = std::move(items);
}

std::optional<std::string_view> JsonDocument::child_of(std::string_view parent,
                                                       std::string_view name) {
    if (parent.front() == '{') {
        const std::vector<std::string_view>& items = items_of(parent);
        for (std::size_t i = 0; i < items.size(); i += 2) {
            if (items[i].substr(1, items[i].size() - 2) == name) return items[i + 1];
        }
    } else if (parent.front() == '[') {
        const std::vector<std::string_view>& items = items_of(parent);
        std::size_t index = 0;
        const auto [end, error] = std::from_chars(name.begin(), name.end(), index);
        if (error == std::errc{} && end == name.end() && index < items.size()) return items[index];
    }
    return std::nullopt;
}

std::optional<std::string_view> JsonDocument::find(std::string_view path) {
    std::optional<std::string_view> value = text_;
    while (value && !path.empty()) {
        const std::string_view name = path.substr(0, path.find('.'));
        value = child_of(*value, name);
        path.remove_prefix(std::min(name.size() + 1, path.size()));
    }
    return value;
}

std::string unquoted(std::string_view json) {
    std::string text;
    for (std::size_t at = 1; at + 1 < json.size(); ++at) {
        if (json[at] == '\\' && json[++at] == 'u') {
            unsigned code = 0;
            std::from_chars(&json[at + 1], &json[at + 5], code, 16);
            append_utf8(text, code);
            at += 4;
        } else {
            text += json[at];
        }
    }
    return text;
}

}  // namespace optmc::bindings
