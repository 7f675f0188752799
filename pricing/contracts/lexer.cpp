#include "pricing/contracts/lexer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <string>

#include "pricing/contracts/limits.hpp"
#include "pricing/text/display.hpp"

namespace optmc::contracts {
namespace {

constexpr std::string_view no_break_space = "\xc2\xa0";  // in text that is pasted from a page

// The longer of two that begin alike comes first.
constexpr auto symbol_texts = std::to_array<std::string_view>(
    {"**", "<=", ">=", "==", "!=", "+=", "-=", "*=", "/=", "+", "-",
     "*",  "/",  "<",  ">",  "=",  "(",  ")",  "[",  "]",  ",", ":"});

// What people bring from other languages and from word processors.
struct ForeignSymbol {
    std::string_view text;
    std::string_view advice;
};

constexpr std::string_view no_quotes = "a contract has no quoted text";
constexpr std::string_view comments = "a comment begins with #";
constexpr std::string_view indents = "a block is a colon and then indented lines";
constexpr auto foreign_symbols = std::to_array<ForeignSymbol>({
    {"^", "write ** for a power"},
    {"&&", "write 'and'"},
    {"&", "write 'and'"},
    {"||", "write 'or'"},
    {"|", "write 'or', or abs(x) for a size"},
    {"<>", "write !="},
    {"=>", "write >="},
    {"=<", "write <="},
    {":=", "write ="},
    {"!", "write 'not'"},
    {"?", "write A if CONDITION else B"},
    {"%", "it only follows a number at once, as in 2%, and there is no remainder"},
    {"//", comments},
    {"/*", comments},
    {";", "put each statement on a line of its own"},
    {"\\", "to go on in the next line, put the expression in brackets"},
    {"{", indents},
    {"}", indents},
    {"\"", no_quotes},
    {"'", no_quotes},
    {"\u2018", no_quotes},
    {"\u2019", no_quotes},
    {"\u201c", no_quotes},
    {"\u201d", no_quotes},
    {"\u2212", "write a plain -"},
    {"\u2013", "write a plain -"},
    {"\u2014", "write a plain -"},
    {"\u00d7", "write *"},
    {"\u00f7", "write /"},
    {"\u2264", "write <="},
    {"\u2265", "write >="},
    {"\u2260", "write !="},
});

bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

bool is_in_word(char c) {
    return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}

class Lexer {
public:
    explicit Lexer(const Source& source) : source_(source), text_(source.text) {}

    std::vector<Token> run() {
        if (text_.size() > most_bytes) {
            source_.refuse(0, "over-limit",
                           fmt::format("the contract has {} bytes, and the limit is {}",
                                       text_.size(), most_bytes));
        }
        if (const Place zero = text_.find('\0'); zero != std::string_view::npos) {
            source_.refuse(zero, "unreadable", "this is not plain text: save it as UTF-8");
        }
        skip(byte_order_mark);
        while (next_ < text_.size()) read_line();
        if (!brackets_.empty()) {
            source_.refuse(brackets_.back(), "malformed", "this bracket is never closed");
        }
        const Place last = tokens_.empty() ? 0 : tokens_.back().place;
        for (; indents_.size() > 1; indents_.pop_back()) mark(TokenType::dedent, last);
        mark(TokenType::text_end, last);
        return std::move(tokens_);
    }

private:
    [[nodiscard]] char peek(std::size_t ahead = 0) const {
        return next_ + ahead < text_.size() ? text_[next_ + ahead] : '\n';
    }
    [[nodiscard]] bool is_next(std::string_view text) const {
        return text_.substr(next_).starts_with(text);
    }
    [[nodiscard]] bool at_line_end() const {
        return peek() == '\n' || peek() == '\r' || peek() == '#';
    }
    [[nodiscard]] std::string_view since(Place start) const {
        return text_.substr(start, next_ - start);
    }

    bool skip(std::string_view text) {
        const bool found = is_next(text);
        if (found) next_ += text.size();
        return found;
    }

    std::string read_blanks() {
        std::string blanks;
        while (true) {
            const char blank = peek() == '\t' ? '\t' : ' ';
            if (!skip(" ") && !skip("\t") && !skip(no_break_space)) return blanks;
            blanks += blank;
        }
    }

    void mark(TokenType type, Place place) { tokens_.push_back({.type = type, .place = place}); }

    void add(TokenType type, Place start, double number = 0) {
        if (++count_ > most_tokens) {
            source_.refuse(
                start, "over-limit",
                fmt::format("a contract may have {} words, numbers and symbols", most_tokens));
        }
        tokens_.push_back({type, start, since(start), number});
    }

    void read_line() {
        const std::string indent = read_blanks();
        if (!at_line_end()) {
            if (brackets_.empty()) follow_indent(indent);
            Place end = next_;
            for (; !at_line_end(); read_blanks()) {
                read_token();
                end = next_;
            }
            if (brackets_.empty()) mark(TokenType::line_end, end);
        }
        next_ = std::min(text_.find_first_of("\r\n", next_), text_.size() - 1) + 1;
    }

    // A tab has no width here: a deeper indent must begin with the very blanks of the one before.
    // The first line sets the margin, so a whole text may be indented.
    void follow_indent(const std::string& indent) {
        if (indents_.empty()) indents_.push_back(indent);
        if (indent.size() > indents_.back().size() && indent.starts_with(indents_.back())) {
            indents_.push_back(indent);
            return mark(TokenType::indent, next_);
        }
        if (std::ranges::find(indents_, indent) == indents_.end()) {
            source_.refuse(next_, "malformed",
                           indents_.back().starts_with(indent)
                               ? "this line's indent matches that of no line around it"
                               : "this line and the one before differ in their tabs and spaces");
        }
        for (; indents_.back() != indent; indents_.pop_back()) mark(TokenType::dedent, next_);
    }

    void read_token() {
        if (is_digit(peek()) || (peek() == '.' && is_digit(peek(1)))) return read_number();
        if (is_in_word(peek())) return read_word();
        read_symbol();
    }

    void read_word() {
        const Place start = next_;
        while (is_in_word(peek())) ++next_;
        if (next_ - start > longest_name) {
            source_.refuse(start, "over-limit",
                           fmt::format("a name may have {} characters", longest_name));
        }
        add(TokenType::word, start);
    }

    void read_number() {
        const Place start = next_;
        for (char last = 0; is_in_word(peek()) || peek() == '.' ||
                            ((last == 'e' || last == 'E') && (peek() == '-' || peek() == '+'));) {
            last = text_[next_++];
        }
        std::string digits{since(start)};
        double value = number_from(digits, start);
        if (skip("%")) {
            // Moving the point gives 1.1% the very bits of 0.011, which dividing may not.
            const bool has_exponent = digits.find_first_of("eE") != std::string::npos;
            value = has_exponent ? value / 100 : number_from(digits + "e-2", start);
        }
        add(TokenType::number, start, value);
    }

    [[nodiscard]] double number_from(std::string_view digits, Place start) const {
        double value = 0;
        const char* const end = digits.data() + digits.size();
        const auto [stop, error] = std::from_chars(digits.data(), end, value);
        // The rule on a leading 0 keeps max(x, 1,000) from being read as three arguments.
        if (stop != end || (digits.size() > 1 && digits[0] == '0' && is_digit(digits[1]))) {
            source_.refuse(start, "malformed",
                           fmt::format("{} is not a number: write one as 1000, 0.25, 1e-3 or 2%, "
                                       "and a product with *",
                                       in_quotes(digits)));
        }
        if (error != std::errc{}) {
            source_.refuse(start, "not-allowed", "this number is too large or too small to hold");
        }
        return value;
    }

    void read_symbol() {
        const Place start = next_;
        const auto next = [&](std::string_view text) { return is_next(text); };
        const auto* foreign = std::ranges::find_if(foreign_symbols, next, &ForeignSymbol::text);
        if (foreign != foreign_symbols.end() && !is_next("!=")) {
            source_.refuse(
                start, "malformed",
                fmt::format("{} is not allowed: {}", in_quotes(foreign->text), foreign->advice));
        }
        const auto* symbol = std::ranges::find_if(symbol_texts, next);
        if (symbol == symbol_texts.end()) {
            source_.refuse(start, "malformed",
                           "this character is allowed only in a comment: a name has the letters "
                           "a to z and A to Z, digits and _");
        }
        skip(*symbol);
        if (*symbol == "(" || *symbol == "[") brackets_.push_back(start);
        if (*symbol == ")" || *symbol == "]") {
            if (brackets_.empty() || text_[brackets_.back()] != (*symbol == ")" ? '(' : '[')) {
                source_.refuse(start, "malformed", "this bracket matches none that is open");
            }
            brackets_.pop_back();
        }
        add(TokenType::symbol, start);
    }

    const Source& source_;
    std::string_view text_;
    Place next_ = 0;
    std::vector<Token> tokens_;
    std::size_t count_ = 0;  // of the tokens that have text
    std::vector<std::string> indents_;
    std::vector<Place> brackets_;
};

}  // namespace

std::vector<Token> tokens_of(const Source& source) {
    return Lexer(source).run();
}

}  // namespace optmc::contracts
