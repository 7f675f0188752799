// Formats the rows of a long result on several threads, and delivers them in order.
#pragma once

#include <cstddef>
#include <functional>
#include <string>

#include "io/text/text.hpp"

namespace optmc::io {

inline constexpr std::size_t rows_a_page = 1000;

// Returns the text of the rows from `first` up to, but not including, `end`.
using PageText = std::function<std::string(std::size_t first, std::size_t end)>;

// Gives `sink` each page in turn, on the calling thread. Only a few pages are in memory at once.
void render_pages(std::size_t rows, unsigned threads, const PageText& page_text, const Sink& sink);

}  // namespace optmc::io
