// Writes JSON straight into a string, with no tree in between: a book may have millions of rows.
#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace optmc::io {

// Numbers read back to the same bits, and a whole number above 2^53 becomes a string, since many
// readers would round it. Text becomes valid UTF-8 with every control character escaped.
class JsonWriter {
public:
    enum class Layout { lines, one_line };  // all that is inside one_line is on that line too

    // Names the next value, object or array.
    JsonWriter& key(std::string_view name);

    template <class Type>
    void field(std::string_view name, const Type& content) {
        key(name).value(content);
    }

    template <class Body>
    void object(Layout layout, const Body& body) {
        open('{', layout);
        body();
        close('}');
    }

    template <class Body>
    void array(Layout layout, const Body& body) {
        open('[', layout);
        body();
        close(']');
    }

    void value(std::monostate none);
    void value(double number);
    void value(std::uint64_t count);
    void value(unsigned count) { value(std::uint64_t{count}); }
    void value(int number) { value(static_cast<double>(number)); }
    void value(std::string_view text);
    void value(std::same_as<bool> auto flag) { literal(flag ? "true" : "false"); }

    template <class Type>
    void value(const std::optional<Type>& content) {
        content ? value(*content) : value(std::monostate{});
    }

    template <class Type>
    void value(const std::vector<Type>& list) {
        array(Layout::one_line, [&] {
            for (const Type& item : list) {
                value(item);
            }
        });
    }

    // What has been written since the last call. A finished document ends in a newline.
    std::string take() { return std::exchange(text_, {}); }

    // As the next value, a document that another writer has finished.
    void embed(std::string_view document) { literal(document.substr(0, document.size() - 1)); }

private:
    struct Level {
        Layout layout;
        bool empty = true;
    };

    void open(char bracket, Layout layout);
    void close(char bracket);
    void literal(std::string_view text);
    void new_line();

    std::string text_;
    std::vector<Level> levels_;
    bool after_key_ = false;
};

}  // namespace optmc::io
