// Writes JSON straight into a string.
#include "io/output/json_writer.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "io/text/text.hpp"

namespace optmc::io {

JsonWriter& JsonWriter::key(std::string_view name) {
    value(name);
    (text_ += ':') += ' ';
    after_key_ = true;
    return *this;
}

void JsonWriter::value(std::monostate /*none*/) {
    literal("null");
}

void JsonWriter::value(double number) {
    std::array<char, 32> digits{};
    const char* const end = fmt::format_to(digits.data(), FMT_COMPILE("{}"), number);
    literal(std::isfinite(number) ? std::string_view{digits.data(), end} : "null");
}

void JsonWriter::value(std::uint64_t count) {
    const std::string digits = fmt::to_string(count);
    count > std::uint64_t{1} << 53 ? value(digits) : literal(digits);
}

void JsonWriter::value(std::string_view text) {
    literal("\"");
    const auto is_plain = [](char c) { return c >= ' ' && c < '\x7f' && c != '"' && c != '\\'; };
    if (std::ranges::all_of(text, is_plain)) {  // as every key is
        text_.append(text).push_back('"');
        return;
    }
    std::string escaped;
    for (const char c : text) {
        if (c == '"' || c == '\\') {
            escaped += '\\';
        }
        escaped += c;
    }
    text_ += spell_controls(escaped,
                            [](char32_t code) { return fmt::format("\\u{:04x}", unsigned{code}); });
    text_ += '"';
}

void JsonWriter::open(char bracket, Layout layout) {
    literal({&bracket, 1});
    const bool in_line = !levels_.empty() && levels_.back().layout == Layout::one_line;
    levels_.push_back({in_line ? Layout::one_line : layout});
}

void JsonWriter::close(char bracket) {
    const Level level = levels_.back();
    levels_.pop_back();
    if (level.layout == Layout::lines && !level.empty) {
        new_line();
    }
    text_ += bracket;
    if (levels_.empty()) {
        new_line();
    }
}

// Writes what must come between the last item and this one, and then this one.
void JsonWriter::literal(std::string_view text) {
    if (!std::exchange(after_key_, false) && !levels_.empty()) {
        Level& level = levels_.back();
        if (!std::exchange(level.empty, false)) {
            text_ += ',';
            if (level.layout == Layout::one_line) {
                text_ += ' ';
            }
        }
        if (level.layout == Layout::lines) {
            new_line();
        }
    }
    text_ += text;
}

void JsonWriter::new_line() {
    text_ += '\n';
    text_.append(2 * levels_.size(), ' ');
}

}  // namespace optmc::io
