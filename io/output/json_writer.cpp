// Prints a tree as JSON.
#include "io/output/json_writer.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "io/text/in_order.hpp"

namespace optmc::io {

TreeWriter& JsonWriter::key(std::string_view name) {
    start_value();
    append_quoted(name);
    (text_ += ':') += ' ';
    after_key_ = true;
    return *this;
}

void JsonWriter::write_scalar(Scalar scalar) {
    start_value();
    if (const auto* const number = std::get_if<double>(&scalar)) {
        std::array<char, 32> digits{};
        text_.append(digits.data(), fmt::format_to(digits.data(), FMT_COMPILE("{}"), *number));
    } else if (const auto* const text = std::get_if<std::string_view>(&scalar)) {
        append_quoted(*text);
    } else if (const auto* const count = std::get_if<std::uint64_t>(&scalar)) {
        text_ += fmt::to_string(*count);
    } else if (const auto* const flag = std::get_if<bool>(&scalar)) {
        text_ += *flag ? "true" : "false";
    } else {
        text_ += "null";
    }
    if (containers_.empty()) flush();
}

void JsonWriter::write_object(Layout layout, const WriteMembers& members) {
    open('{', layout);
    members();
    close('}');
}

void JsonWriter::write_list(Layout layout, std::size_t count, const WriteItem& item) {
    open('[', layout);
    add_items(count, item);
    close(']');
}

void JsonWriter::list_in_parts(const WriteMembers& parts) {
    open('[', Layout::lines);
    parts();
    close(']');
}

void JsonWriter::add_items(std::size_t count, const WriteItem& item) {
    if (count <= rows_a_page || !sink_) {
        for (std::size_t i = 0; i < count; ++i) item(*this, i);
    } else {
        const auto page_text = [&](std::size_t first, std::size_t end) {
            JsonWriter page{nullptr};
            page.containers_ = containers_;
            page.containers_.back().empty = first == 0 && containers_.back().empty;
            for (std::size_t i = first; i < end; ++i) item(page, i);
            return std::move(page.text_);
        };
        flush();
        render_pages<std::string>(count, threads_, page_text, sink_);
        containers_.back().empty = false;
    }
}

void JsonWriter::open(char bracket, Layout layout) {
    start_value();
    text_ += bracket;
    const bool in_line = !containers_.empty() && containers_.back().layout == Layout::one_line;
    containers_.push_back({in_line ? Layout::one_line : layout});
}

void JsonWriter::close(char bracket) {
    const Container closed = containers_.back();
    containers_.pop_back();
    if (closed.layout == Layout::lines && !closed.empty) new_line();
    text_ += bracket;
    if (containers_.empty()) {
        new_line();
        flush();
    }
}

// Writes the comma and the space or line break that separate a value from the one before.
void JsonWriter::start_value() {
    if (std::exchange(after_key_, false) || containers_.empty()) return;
    Container& container = containers_.back();
    if (!std::exchange(container.empty, false)) {
        text_ += ',';
        if (container.layout == Layout::one_line) text_ += ' ';
    }
    if (container.layout == Layout::lines) new_line();
}

void JsonWriter::append_quoted(std::string_view text) {
    text_ += '"';
    const auto is_plain = [](char c) { return c >= ' ' && c < '\x7f' && c != '"' && c != '\\'; };
    if (std::ranges::all_of(text, is_plain)) {
        text_ += text;
    } else {
        std::string escaped;
        for (const char c : text) {
            if (c == '"' || c == '\\') escaped += '\\';
            escaped += c;
        }
        text_ += spell_controls(
            escaped, [](char32_t code) { return fmt::format("\\u{:04x}", unsigned{code}); });
    }
    text_ += '"';
}

void JsonWriter::new_line() {
    text_ += '\n';
    text_.append(2 * containers_.size(), ' ');
}

void JsonWriter::flush() {
    sink_(text_);
    text_.clear();
}

std::string to_json(const std::function<void(TreeWriter&)>& describe) {
    std::string text;
    JsonWriter json{[&](std::string_view piece) { text += piece; }};
    describe(json);
    return text;
}

}  // namespace optmc::io
