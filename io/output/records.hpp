// Flat rows of named cells, written as CSV or as JSON objects.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "io/output/json_writer.hpp"

namespace optmc::io {

using Cell = std::variant<std::monostate, bool, std::uint64_t, double, std::string>;

template <class Type>
Cell cell_of(const std::optional<Type>& value) {
    return value ? Cell{*value} : Cell{};
}

struct Column {
    std::string name;
    Cell cell;
};

using Record = std::vector<Column>;

// Lines of RFC 4180, but ending in a bare newline. Numbers read back to the same bits. Text that a
// spreadsheet would run as a formula gets an apostrophe in front, and control characters other
// than tab and newline are spelt out.
std::string csv_header(const Record& record);
std::string csv_row(const Record& record);

// A header and a row for each. The records have the same columns.
std::string to_csv(std::span<const Record> records);

// As fields of the object that `json` is in.
void write_fields(JsonWriter& json, const Record& record);

// As an array with an object on each line.
void write_records(JsonWriter& json, std::span<const Record> records);

}  // namespace optmc::io
