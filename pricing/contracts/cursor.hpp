// The parser's place in the tokens.
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "pricing/contracts/lexer.hpp"

namespace optmc::contracts {

bool is_keyword(std::string_view word);

class Cursor {
public:
    explicit Cursor(const Source& source) : source_(source), tokens_(tokens_of(source)) {}

    [[nodiscard]] const Token& peek() const { return tokens_.at(next_); }
    [[nodiscard]] bool at(std::string_view text) const { return peek().text == text; }
    [[nodiscard]] bool at(TokenType type) const { return peek().type == type; }
    [[nodiscard]] bool at_name() const { return at(TokenType::word) && !is_keyword(peek().text); }

    const Token& take() { return tokens_.at(next_++); }

    // Takes the next token if it has this text or type.
    template <class Wanted>
    bool accept(Wanted wanted) {
        const bool found = at(wanted);
        if (found) ++next_;
        return found;
    }

    // These throw unless the next token is right. `expected` words it for the message.
    void expect(std::string_view text);
    const Token& expect_name(std::string_view expected);
    [[noreturn]] void refuse_next(std::string_view expected) const;

    [[noreturn]] void refuse(std::string_view problem) const {
        source_.refuse(peek().place, "malformed", problem);
    }

    // Calls `parse` one level deeper. Every recursion of the parser passes through here.
    template <class Parse>
    auto nested(Parse parse) {
        descend();
        auto result = parse();
        --depth_;
        return result;
    }

private:
    void descend();

    const Source& source_;
    std::vector<Token> tokens_;
    std::size_t next_ = 0;
    int depth_ = 0;
};

}  // namespace optmc::contracts
