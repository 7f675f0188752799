// Cuts a contract's text into words, numbers and symbols, and marks its lines and their indents.
#pragma once

#include <string_view>
#include <vector>

#include "pricing/contracts/source.hpp"

namespace optmc::contracts {

enum class TokenType { word, number, symbol, line_end, indent, dedent, text_end };

struct Token {
    TokenType type = TokenType::text_end;
    Place place = 0;
    std::string_view text{};  // in the source
    double number = 0;
};

// Brackets match, each line has its end, each indent has its dedent, and `text_end` comes last.
std::vector<Token> tokens_of(const Source& source);

}  // namespace optmc::contracts
