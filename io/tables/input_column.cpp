// Stores a column's numbers and text.
#include "io/tables/input_column.hpp"

#include <fmt/format.h>

#include <limits>

namespace optmc::io {

void InputColumn::reserve_text(std::size_t cells) {
    numbers_.reserve(cells);
    texts_.reserve(cells);
}

void InputColumn::add_text(std::string_view text) {
    texts_.resize(rows());
    texts_.push_back({.start = text_.size(), .size = text.size()});
    text_ += text;
    numbers_.push_back(std::numeric_limits<double>::quiet_NaN());
}

void InputColumn::add_number(double number) {
    if (std::isnormal(number) || number == 0) {
        numbers_.push_back(number);
    } else if (std::isnan(number)) {
        add_text("");
    } else {
        add_decimal(fmt::to_string(number));  // infinite or subnormal: the parser decides
    }
}

void InputColumn::add_numbers(std::span<const double> numbers) {
    numbers_.reserve(rows() + numbers.size());
    for (const double number : numbers) add_number(number);
}

void InputColumn::add_decimal(std::string_view digits) {
    add_text(digits);
    texts_.back().is_number = true;
}

TableCell InputColumn::cell(std::size_t row) const {
    if (!number(row)) {
        const auto [start, size, is_number] = texts_[row];
        return {{text_.data() + start, size}, is_number};
    }
    std::string digits = fmt::to_string(numbers_[row]);
    const std::lock_guard lock(*printing_);
    printed_.resize(rows());
    if (printed_[row].empty()) printed_[row] = std::move(digits);
    return {printed_[row], true};
}

}  // namespace optmc::io
