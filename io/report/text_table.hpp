// Figures as text for people. The terminal and the HTML page each have a printer for these types.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace optmc::io {

using TextRow = std::vector<std::string>;

// Cells hold users' text as it was typed, so each printer must escape them.
struct TextTable {
    enum class Content {
        figure,  // aligned right
        words,   // aligned left
        name,    // aligned left, and cut short if it is long
        prose,   // the same, but a page breaks it into lines
    };

    std::vector<TextRow> rows{};  // the first has the headings; the others may be shorter
    std::vector<Content> contents{Content::words};  // by column; any further columns are figures
    std::vector<std::string> notes{};               // sentences to show below the table

    // If not empty, a value for each row below the headings, for a printer that can draw bars.
    std::vector<double> bars{};
    bool bars_are_losses = false;

    // If not empty, a loss for each cell after the first of those rows, for a printer that can
    // shade them.
    std::vector<std::vector<double>> heat{};

    [[nodiscard]] Content content(std::size_t column) const {
        return column < contents.size() ? contents[column] : Content::figure;
    }
};

// An estimate, rounded to the digits that its error supports. What is unknown is empty.
struct Figure {
    std::string value{};
    std::string std_error{};
    std::string interval{};  // at 95%: "30.619 to 30.635"

    [[nodiscard]] std::string with_error() const {
        return std_error.empty() ? value : value + " +/- " + std_error;
    }
};

// A message's words, and then the indented lines that it quotes from a contract, if any.
inline std::pair<std::string_view, std::string_view> split_message(std::string_view message) {
    const std::size_t end = std::min(message.find("\n    "), message.size());
    return {message.substr(0, end), message.substr(std::min(end + 1, message.size()))};
}

}  // namespace optmc::io
