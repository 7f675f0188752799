// The columns of a table that a caller in C or Python holds in memory.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/tables/table.hpp"

namespace optmc::io {

// A number is kept as its shortest decimal, so that it is read by the rules for files.
class InputColumn {
public:
    explicit InputColumn(std::string header) : header_(std::move(header)) {}

    void add_text(std::string_view text);  // "" is missing
    void add_number(double number);        // and so is NaN
    void add_numbers(std::span<const double> numbers);
    void add_decimal(std::string_view digits);  // with a decimal point, whatever other cells have

    [[nodiscard]] const std::string& header() const { return header_; }
    [[nodiscard]] std::size_t rows() const { return ends_.size(); }
    [[nodiscard]] TableCell cell(std::size_t row) const;

private:
    std::string header_;
    std::string text_;
    std::vector<std::size_t> ends_;
    std::vector<bool> is_number_;
};

// Its rows have the lines that they would have in a file, below one line of headers. Throws
// InputError if the columns differ in length.
Table table_of(std::string name, std::span<const InputColumn> columns);

}  // namespace optmc::io
