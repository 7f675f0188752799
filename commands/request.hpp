// What a caller asks for: fields by name, and tables in memory that stand in for files.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "io/fields/inputs.hpp"
#include "io/tables/input_column.hpp"
#include "io/tables/read_table.hpp"

namespace optmc::commands {

// The program and the libraries (C and Python) differ only in these ways:
//
//                     program                           library
//     messages say    --vol-unit                        vol_unit
//     tables          rank 0 reads and shares them      every rank reads its own
//     an output "-"   is standard output                is a file of that name
enum class Caller { program, library };

bool names_file(io::Field field);

// True for a file that the run writes. The checkpoint is one of them.
bool is_written(io::Field field);

// True for a file that a table in memory may stand in for.
bool is_table(io::Field field);

class Request {
public:
    Request() = default;
    explicit Request(io::Inputs inputs) : inputs_(std::move(inputs)) {}

    // Each of these replaces what was there: the field, or the column with the same header.
    void set_text(io::Field field, std::optional<std::string> text);
    void set_number(io::Field field, double number);
    void set_column(io::Field field, io::InputColumn column);

    // The text of a table in memory is its field's name.
    [[nodiscard]] const io::Inputs& inputs() const { return inputs_; }

    // Empty unless the field is a table in memory.
    [[nodiscard]] std::span<const io::InputColumn> columns(io::Field field) const;
    [[nodiscard]] std::optional<io::Table> table_in_memory(io::Field field) const;

    // Throws InputError if the field is missing, or its file cannot be read.
    [[nodiscard]] io::Source load_file(io::Field field) const;

    // Returns read(table) for a table in memory, and read(source) for a file.
    template <class Read>
    [[nodiscard]] auto read_table(io::Field field, const Read& read) const {
        auto table = table_in_memory(field);
        return table ? read(std::move(*table)) : read(load_file(field));
    }

private:
    io::Inputs inputs_;
    std::map<io::Field, std::vector<io::InputColumn>> tables_;
};

// Every field, in the order of the help.
std::vector<io::Field> all_fields();

// Throws InputError if two of the files to be read are standard input.
void refuse_shared_standard_input(const io::Inputs& inputs);

}  // namespace optmc::commands
