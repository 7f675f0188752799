// Text laid out for a terminal: wrapped paragraphs and aligned columns.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace optmc::apps {

inline constexpr std::size_t screen_width = 80;

// Lines that fit the screen. The first starts with `lead`, and the others are indented as far.
std::string paragraph(std::string_view text, std::string_view lead = "");

using Row = std::vector<std::string>;

// `alignment` has a '<' or '>' for each column. Columns that are empty throughout take no room.
std::string columns(const std::vector<Row>& rows, std::string_view alignment);

}  // namespace optmc::apps
