// Numbers as people type them, read exactly and whatever the locale.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace optmc::io {

// The double nearest to a decimal such as -1.5, +.5 or 2e-3, times 10^shift. The decimal point
// moves before anything is rounded, so ("4.1", -2) and "0.041" give the same bits. Gives nothing
// for other text (nan, inf, hexadecimal, commas) or for a size that a double cannot hold.
std::optional<double> parse_number(std::string_view text, int shift = 0);

// A whole number from 0 to 2^64 - 1, never rounded: 200000000, 2e8, 200_000_000, 200,000,000, or
// 200M (k, M, G or B, and T). "200.000" gives nothing: to some it is 200, to others 200,000.
std::optional<std::uint64_t> parse_count(std::string_view text);

// Removes a closing percent sign from `text`, and says whether there was one.
bool strip_percent(std::string_view& text);

// `value` times 10^places, by moving the point of its shortest decimal: 4.1 and -2 give 0.041.
double move_point(double value, int places);

// 200,000,000.
std::string with_commas(std::uint64_t count);

// "97.5%" for 0.975.
std::string as_percent(double fraction);

// The value of text that is at most `most` digits and nothing else, or else 0. `most` is under 10.
int digits_value(std::string_view text, std::size_t most);

// Removes the leading digits of `text`, and returns them.
std::string_view take_digits(std::string_view& text);

}  // namespace optmc::io
