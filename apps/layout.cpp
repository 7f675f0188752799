// Text laid out for a terminal: wrapped paragraphs and aligned columns.
#include "apps/layout.hpp"

#include <algorithm>
#include <cstdint>
#include <functional>

#include "io/text/text.hpp"

namespace optmc::apps {
namespace {

bool continues_character(char byte) {
    return (byte & 0xc0) == 0x80;
}

// Counts the characters of UTF-8 text.
std::size_t width_of(std::string_view text) {
    return std::ranges::count_if(text, std::not_fn(continues_character));
}

std::string shortened(std::string_view name, std::size_t longest) {
    std::size_t size = std::min(name.size(), longest);
    while (size > 0 && size < name.size() && continues_character(name[size])) --size;
    return io::printable(name.substr(0, size)) + (size < name.size() ? "..." : "");
}

}  // namespace

std::string printable_message(std::string_view message) {
    const auto [words, quoted] = io::split_message(message);
    return io::printable(words) + (quoted.empty() ? "" : '\n' + printable_message(quoted));
}

std::string paragraph(std::string_view text, std::string_view lead) {
    const auto [words, quoted] = io::split_message(text);
    const std::size_t indent = width_of(lead);
    std::string lines{lead};
    std::size_t column = indent;
    const std::string shown = io::printable(words);
    for (const std::string_view word : io::split(shown, ' ')) {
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
    if (!quoted.empty()) lines += '\n' + printable_message(quoted);
    return lines += '\n';
}

std::string columns(const std::vector<io::TextRow>& rows, std::string_view alignment) {
    constexpr std::size_t gap = 2;
    std::vector<std::size_t> widths(alignment.size());
    for (const io::TextRow& row : rows) {
        for (std::size_t i = 0; i < row.size(); ++i) {
            widths.at(i) = std::max(widths.at(i), width_of(row[i]));
        }
    }
    std::string lines;
    for (const io::TextRow& row : rows) {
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

std::string table_text(io::TextTable table, std::size_t longest_name) {
    using Content = io::TextTable::Content;
    std::string text;
    if (table.rows.size() > 1) {
        std::string alignment;
        for (std::size_t column = 0; column < table.rows[0].size(); ++column) {
            const Content content = table.content(column);
            alignment += content == Content::figure ? '>' : '<';
            for (io::TextRow& row : table.rows) {
                // The headings may be users' names too.
                const bool is_text = content != Content::figure || &row == table.rows.data();
                if (column >= row.size() || !is_text) continue;
                row[column] =
                    shortened(row[column], content == Content::name ? longest_name : SIZE_MAX);
            }
        }
        text = columns(table.rows, alignment);
    }
    for (const std::string& note : table.notes) text += paragraph(note);
    return text;
}

}  // namespace optmc::apps
