// Text laid out for a terminal: wrapped paragraphs and aligned columns.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "io/report/text_table.hpp"

namespace optmc::apps {

inline constexpr std::size_t screen_width = 80;

// Spells out control characters, but for the newline before each line that it quotes.
std::string printable_message(std::string_view message);

// Wraps the text to the screen. The first line starts with `lead`, and the others are indented as
// far. Control characters are spelt out, and quoted lines stay as they are.
std::string paragraph(std::string_view text, std::string_view lead = "");

// `alignment` has a '<' or '>' for each column. Columns that are empty throughout take no room.
std::string columns(const std::vector<io::TextRow>& rows, std::string_view alignment);

// Prints the table and then its notes. A table that has only headings gives only its notes.
// Names are cut to `longest_name` bytes, or one long name would widen every row.
std::string table_text(io::TextTable table, std::size_t longest_name = 48);

}  // namespace optmc::apps
