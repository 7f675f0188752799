// Trims and splits users' text.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "pricing/position/domain.hpp"
#include "pricing/text/display.hpp"

namespace optmc::io {

// Receives a long text, piece by piece.
using Sink = std::function<void(std::string_view)>;

// Removes the blanks at both ends, including no-break spaces.
std::string_view trim(std::string_view text);

// Returns the trimmed pieces between separators. There is always at least one.
std::vector<std::string_view> split(std::string_view text, char separator);

using optmc::closest;
using optmc::escape_of;
using optmc::in_quotes;
using optmc::is_utf8;
using optmc::one_of;
using optmc::printable;
using optmc::same_name;
using optmc::spell_controls;

// Several times as quick as std::count, for a character as rare as a line's end.
inline std::size_t count_of_rare(char rare, std::string_view text) {
    std::size_t count = 0;
    for (std::size_t at = 0; (at = text.find(rare, at)) != std::string_view::npos; ++at) ++count;
    return count;
}

}  // namespace optmc::io
