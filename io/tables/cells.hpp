// A cell of a table, and the tests of its text that apply in any column.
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

// True for empty text, one or two dashes, and N/A.
bool is_missing(std::string_view text);

// A workbook's errors name their cells, as in "#DIV/0! in cell D5".
inline constexpr std::string_view error_place = " in cell ";
inline constexpr std::string_view unsaved_value =
    "#no value";  // a formula that was never calculated

// True for #N/A, #DIV/0!, #WERT! and the like, and for the #### of a column that was too narrow.
bool is_spreadsheet_error(std::string_view text);

// The trimmed items of "a;b;c". A list from JSON has square brackets around it.
std::vector<std::string_view> list_items(std::string_view text);

// Changes the capitals of ASCII and Latin-1, in any locale.
std::string lower_case(std::string_view text);

// Returns the text in lower case, without blanks or punctuation, so that "Strike Price" and
// "strikePrice" have the same key.
std::string key_of(std::string_view text);

// The key of a header without its unit in brackets: "vol" for "Vol (%)".
std::string key_before_unit(std::string_view header);

// Whether `word` is in `words`, which are separated by single blanks.
bool is_among(std::string_view word, std::string_view words);

// Splits the text into lower-case words, at blanks, punctuation and the capitals of camelCase.
std::vector<std::string> words_of(std::string_view text);

}  // namespace optmc::io
