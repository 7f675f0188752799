// Reads numbers as people type them, exactly and in any locale.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace optmc::io {

// Returns the double nearest to a decimal, such as -1.5, +.5 or 2e-3, times 10^shift. The point is
// moved before rounding, so ("4.1", -2) and "0.041" give the same bits. Gives nothing for other
// text (nan, inf, hexadecimal, commas) or for a size that a double cannot hold.
std::optional<double> parse_number(std::string_view text, int shift = 0);

// Parses a whole number from 0 to 2^64 - 1 exactly: 200000000, 2e8, 200_000_000, 200,000,000 or
// 200M (also k, G, B and T). "200.000" gives nothing, because it means 200 in some countries and
// 200,000 in others.
std::optional<std::uint64_t> parse_count(std::string_view text);

// Removes a trailing percent sign from `text`, and returns true if there was one.
bool strip_percent(std::string_view& text);

// Multiplies by 10^places by moving the point of the shortest decimal, so 4.1 and -2 give exactly
// 0.041.
double move_point(double value, int places);

// Formats a count as 200,000,000.
std::string with_commas(std::uint64_t count);

// Formats 0.975 as "97.5%".
std::string as_percent(double fraction);

// Parses text that is at most `most` digits, and gives 0 for any other. `most` must be under 10.
int digits_value(std::string_view text, std::size_t most);

// Removes the leading digits of `text`, and returns them.
std::string_view take_digits(std::string_view& text);

}  // namespace optmc::io
