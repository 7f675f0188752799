// A column of a table that a caller in C or Python holds in memory.
#pragma once

#include <cmath>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/tables/cells.hpp"

namespace optmc::io {

// Numbers are kept as numbers. A number means what its shortest decimal would mean in a file, and
// that decimal is printed only when a reader asks for text: for an id, a date or a message.
class InputColumn {
public:
    explicit InputColumn(std::string header) : header_(std::move(header)) {}

    void reserve_text(std::size_t cells);
    void add_text(std::string_view text);  // "" is a missing cell
    void add_number(double number);        // NaN is a missing cell
    void add_numbers(std::span<const double> numbers);
    void add_decimal(std::string_view digits);  // for a number whose digits a double would change

    [[nodiscard]] const std::string& header() const { return header_; }
    [[nodiscard]] std::size_t rows() const { return numbers_.size(); }

    // Gives nothing for a cell that is held as text.
    [[nodiscard]] std::optional<double> number(std::size_t row) const {
        return std::isnan(numbers_[row]) ? std::nullopt : std::optional{numbers_[row]};
    }

    // Gives any cell as text. Several threads may call this at once.
    [[nodiscard]] TableCell cell(std::size_t row) const;

private:
    struct TextCell {
        std::size_t start = 0;  // in text_
        std::size_t size = 0;
        bool is_number = false;
    };

    std::string header_;
    std::vector<double> numbers_;  // by row; NaN for a cell of text
    std::vector<TextCell> texts_;  // by row, up to the last cell of text
    std::string text_;
    std::shared_ptr<std::mutex> printing_ = std::make_shared<std::mutex>();  // guards printed_
    mutable std::vector<std::string> printed_;  // by row; empty until a number's text is asked for
};

}  // namespace optmc::io
