// Text laid out for a terminal: wrapped paragraphs and aligned columns.
#include "apps/layout.hpp"

#include <algorithm>

#include "io/text/text.hpp"

namespace optmc::apps {
namespace {

// In characters, which are the bytes of UTF-8 that do not continue another.
std::size_t width_of(std::string_view text) {
    return std::ranges::count_if(text, [](char c) { return (c & 0xc0) != 0x80; });
}

}  // namespace

std::string paragraph(std::string_view text, std::string_view lead) {
    const std::size_t indent = width_of(lead);
    std::string lines{lead};
    std::size_t column = indent;
    for (const std::string_view word : io::split(text, ' ')) {
        if (column > indent && column + 1 + width_of(word) > screen_width) {
            lines.append("\n").append(indent, ' ');
            column = indent;
        } else if (column > indent) {
            lines += ' ';
            ++column;
        }
        lines += word;
        column += width_of(word);
    }
    return lines += '\n';
}

std::string columns(const std::vector<Row>& rows, std::string_view alignment) {
    constexpr std::size_t gap = 2;
    std::vector<std::size_t> widths(alignment.size());
    for (const Row& row : rows) {
        for (std::size_t i = 0; i < row.size(); ++i) {
            widths.at(i) = std::max(widths.at(i), width_of(row[i]));
        }
    }
    std::string lines;
    for (const Row& row : rows) {
        std::string line;
        for (std::size_t i = 0; i < row.size(); ++i) {
            const std::size_t spare = widths[i] - width_of(row[i]);
            const std::size_t before = alignment[i] == '>' ? spare : 0;
            line.append(before, ' ').append(row[i]);
            line.append(widths[i] == 0 ? 0 : spare - before + gap, ' ');
        }
        line.erase(line.find_last_not_of(' ') + 1);
        lines += line + '\n';
    }
    return lines;
}

}  // namespace optmc::apps
