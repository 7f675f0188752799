// Users' text: comparing it, suggesting what was meant, and showing it safely.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "pricing/position/domain.hpp"

namespace optmc::io {

// Takes a long text piece by piece.
using Sink = std::function<void(std::string_view)>;

// Without the blanks at either end, no-break spaces included.
std::string_view trim(std::string_view text);

// The trimmed pieces between separators; there is always at least one.
std::vector<std::string_view> split(std::string_view text, char separator);

// Whether two names differ only in case, and in the choice of '_', '-' or ' ' between words.
bool same_name(std::string_view a, std::string_view b);

// The candidate that `name` is most likely a slip for, if any is near enough.
std::optional<std::string_view> closest(std::string_view name,
                                        std::span<const std::string_view> candidates);

using optmc::one_of;

bool is_utf8(std::string_view text);

// With `spell(code)` in place of each control character, and U+FFFD in place of each byte that is
// not part of valid UTF-8.
std::string spell_controls(std::string_view text, std::string (*spell)(char32_t));

// The usual spelling of a control character: \x1b, \u202e.
std::string escape_of(char32_t code);

// Valid UTF-8 that cannot steer a terminal: control characters are spelt out.
std::string printable(std::string_view text);

// For a message: printable, cut short if long, and in single quotes.
std::string in_quotes(std::string_view text);

}  // namespace optmc::io
