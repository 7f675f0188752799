// What a caller in another language asks for: fields by name, and tables in memory.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/fields/inputs.hpp"
#include "io/tables/input_column.hpp"
#include "io/tables/read_table.hpp"

namespace optmc::bindings {

using io::InputColumn;

enum class Command { price, batch, risk };

// The program's fields for the command, but for those about its terminal and its output.
std::vector<io::Field> fields_of(Command command);

// Whether a table in memory may stand in for the field's file.
bool is_table(io::Field field);

// By its exact name. Throws InputError, with the nearest name.
io::Field field_named(std::string_view name);

// With `vol_unit` for `--vol-unit`, and so on.
std::string without_flags(std::string_view message);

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
