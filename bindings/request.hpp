// What a caller in another language asks for: fields by name, and tables in memory.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/books/read_table.hpp"
#include "io/inputs.hpp"

namespace optmc::bindings {

enum class Command { price, batch, risk };

// The program's fields for the command, but for those about its terminal and its output.
std::vector<io::Field> fields_of(Command command);

// Whether a table in memory may stand in for the field's file.
bool is_table(io::Field field);

// By its exact name. Throws InputError, with the nearest name.
io::Field field_named(std::string_view name);

// With `vol_unit` for `--vol-unit`, and so on.
std::string without_flags(std::string_view message);

// A number is kept as its shortest decimal, so that it is read by the rules for files.
class InputColumn {
public:
    explicit InputColumn(std::string header) : header_(std::move(header)) {}

    void add_text(std::string_view text);       // "" is missing
    void add_number(double number);             // and so is NaN
    void add_decimal(std::string_view digits);  // with a decimal point, whatever other cells have

    [[nodiscard]] const std::string& header() const { return header_; }
    [[nodiscard]] std::size_t rows() const { return ends_.size(); }
    [[nodiscard]] io::TableCell cell(std::size_t row) const;

private:
    std::string header_;
    std::string text_;
    std::vector<std::size_t> ends_;
    std::vector<bool> is_number_;
};

class Request {
public:
    // Each replaces what was there: the field, or the table's column with the same header.
    void set(io::Field field, std::optional<std::string> text);
    void set_column(io::Field field, InputColumn column);

    // A field that has columns has its own name as its text.
    [[nodiscard]] const io::Inputs& inputs() const { return inputs_; }

    // Throws InputError for a field that the command does not take.
    void require_only_fields_of(Command command) const;

    // The field's columns, with the lines that they would have in a file below one line of headers.
    [[nodiscard]] std::optional<io::Table> table_in_memory(io::Field field) const;
    [[nodiscard]] io::Source file(io::Field field) const;

    // Equal on ranks that have the same job, wherever their files are and whatever their hardware.
    [[nodiscard]] std::string fingerprint(Command command) const;

private:
    io::Inputs inputs_;
    std::map<io::Field, std::vector<InputColumn>> tables_;
};

}  // namespace optmc::bindings

namespace optmc {

template <>
inline constexpr std::array<std::string_view, 3> names<bindings::Command>{"price", "batch", "risk"};

}  // namespace optmc
