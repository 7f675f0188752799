// Flat rows of named cells, written as CSV or as JSON objects.
#include "io/output/records.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <array>
#include <cmath>

#include "io/text/text.hpp"

namespace optmc::io {
namespace {

std::string csv_cell(std::monostate /*none*/) {
    return {};
}

std::string csv_cell(bool flag) {
    return flag ? "true" : "false";
}

std::string csv_cell(std::uint64_t count) {
    return fmt::to_string(count);
}

std::string csv_cell(double number) {
    std::array<char, 32> digits{};
    char* const end = fmt::format_to(digits.data(), FMT_COMPILE("{}"), number);
    return std::isfinite(number) ? std::string{digits.data(), end} : "";
}

std::string csv_cell(const std::string& typed) {
    std::string text = spell_controls(typed, [](char32_t code) {
        return code == '\t' || code == '\n' ? std::string(1, static_cast<char>(code))
                                            : escape_of(code);
    });
    if (trim(text).find_first_of("=+-@") == 0) {
        text.insert(0, 1, '\'');
    }
    // Semicolons and tabs too, because some spreadsheets would start a new cell there.
    if (text.find_first_of(",;\t\n\"") == std::string::npos) {
        return text;
    }
    std::string quoted = "\"";
    for (const char c : text) {
        quoted.append(c == '"' ? 2 : 1, c);
    }
    return quoted += '"';
}

template <class TextOf>
std::string csv_line(const Record& record, const TextOf& text_of) {
    std::string line;
    line.reserve(20 * record.size());
    for (const Column& column : record) {
        line += text_of(column);
        line += &column == &record.back() ? '\n' : ',';
    }
    return line;
}

}  // namespace

std::string csv_header(const Record& record) {
    return csv_line(record, [](const Column& column) { return csv_cell(column.name); });
}

std::string csv_row(const Record& record) {
    return csv_line(record, [](const Column& column) {
        return std::visit([](const auto& value) { return csv_cell(value); }, column.cell);
    });
}

std::string to_csv(std::span<const Record> records) {
    std::string text = records.empty() ? "" : csv_header(records.front());
    for (const Record& record : records) {
        text += csv_row(record);
    }
    return text;
}

void write_fields(JsonWriter& json, const Record& record) {
    for (const Column& column : record) {
        std::visit([&](const auto& value) { json.field(column.name, value); }, column.cell);
    }
}

void write_records(JsonWriter& json, std::span<const Record> records) {
    json.array(JsonWriter::Layout::lines, [&] {
        for (const Record& record : records) {
            json.object(JsonWriter::Layout::one_line, [&] { write_fields(json, record); });
        }
    });
}

}  // namespace optmc::io
