// What the text of a cell can say in any column.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace optmc::io {

struct TableCell {
    std::string_view text{};
    bool is_number = false;  // given as a number, in JSON or in memory: its decimal mark is a point
};

constexpr bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

constexpr bool is_letter(char c) {
    return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
}

bool all_digits(std::string_view text);  // true of empty text too

// Empty, a dash or two, or N/A.
bool is_missing(std::string_view text);

// #N/A, #DIV/0!, #WERT!, or the #### of a column too narrow.
bool is_spreadsheet_error(std::string_view text);

// In lower case, without blanks or punctuation: "Strike Price" and "strikePrice" have one key.
std::string key_of(std::string_view text);

// The key of a header without its unit in brackets: "vol" for "Vol (%)".
std::string key_before_unit(std::string_view header);

// Whether `word` is in `words`, which are separated by single blanks.
bool is_among(std::string_view word, std::string_view words);

// The keys of a text's words, which end at blanks, punctuation and a camelCase capital.
std::vector<std::string> words_of(std::string_view text);

}  // namespace optmc::io
