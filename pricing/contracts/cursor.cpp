#include "pricing/contracts/cursor.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "pricing/contracts/limits.hpp"
#include "pricing/text/display.hpp"

namespace optmc::contracts {

bool is_keyword(std::string_view word) {
    constexpr auto keywords =
        std::to_array<std::string_view>({"terms", "state", "schedule", "on", "pay", "stop", "if",
                                         "elif", "else", "and", "or", "not", "exercise", "redeem"});
    return std::ranges::find(keywords, word) != keywords.end();
}

void Cursor::expect(std::string_view text) {
    if (!accept(text)) refuse_next(in_quotes(text));
}

const Token& Cursor::expect_name(std::string_view expected) {
    if (at_name()) return take();
    if (at(TokenType::word)) {
        refuse(
            fmt::format("'{}' is a word of the language, and cannot be {}", peek().text, expected));
    }
    refuse_next(expected);
}

void Cursor::refuse_next(std::string_view expected) const {
    if (at(TokenType::indent)) refuse("this line is indented, but the one before opens no block");
    refuse(fmt::format("expected {}, but found {}", expected,
                       peek().text.empty() ? "the end of the line" : in_quotes(peek().text)));
}

void Cursor::descend() {
    if (++depth_ <= most_nesting) return;
    source_.refuse(peek().place, "over-limit",
                   fmt::format("brackets, 'if' and 'elif' may be nested {} deep", most_nesting));
}

}  // namespace optmc::contracts
