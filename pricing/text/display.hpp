// Compares users' text, suggests what was meant, and makes it safe to display.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace optmc {

// Whether two names differ only in case, and in the choice of '_', '-' or ' ' between words.
bool same_name(std::string_view a, std::string_view b);

// Returns the candidate of which `name` is most likely a misspelling, if any is near enough.
std::optional<std::string_view> closest(std::string_view name,
                                        std::span<const std::string_view> candidates);

bool is_utf8(std::string_view text);

// Replaces each control character with `spell(code)`, and each byte that is not valid UTF-8 with
// U+FFFD.
std::string spell_controls(std::string_view text, std::string (*spell)(char32_t));

// Gives the usual escape for a control character, such as \x1b or \u202e.
std::string escape_of(char32_t code);

// Returns valid UTF-8 with its control characters escaped, so that it cannot control a terminal.
std::string printable(std::string_view text);

// Prepares text for a message: makes it printable, cuts it short if it is long, and quotes it.
std::string in_quotes(std::string_view text);

}  // namespace optmc
