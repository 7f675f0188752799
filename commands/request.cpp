// What a caller asks for.
#include "commands/request.hpp"

#include <algorithm>

#include "io/text/text.hpp"

namespace optmc::commands {

using io::Field;

std::vector<Field> all_fields() {
    std::vector<Field> fields(io::field_count);
    for (std::size_t i = 0; i < fields.size(); ++i) fields[i] = static_cast<Field>(i);
    return fields;
}

bool names_file(Field field) {
    return io::info(field).domain.unit == "FILE";
}

bool is_written(Field field) {
    return field == Field::output || field == Field::report || field == Field::scenarios ||
           field == Field::sensitivities || field == Field::checkpoint;
}

bool is_table(Field field) {
    return names_file(field) && !is_written(field) && field != Field::config &&
           field != Field::contract;
}

void refuse_shared_standard_input(const io::Inputs& inputs) {
    Message names;
    std::size_t count = 0;
    for (const Field field : all_fields()) {
        if (!names_file(field) || is_written(field) || inputs.text(field) != "-") continue;
        if (count++ > 0) io::append(names, " and ");
        io::append(names, field == Field::book ? "the book" : io::mention(field));
    }
    if (count > 1) {
        throw io::input_error(io::codes::conflict, {},
                              io::message("only one of {} can be standard input", names));
    }
}

void Request::set_text(Field field, std::optional<std::string> text) {
    tables_.erase(field);
    inputs_.replace(field, text ? std::optional{io::Input{std::move(*text)}} : std::nullopt);
}

void Request::set_number(Field field, double number) {
    tables_.erase(field);
    inputs_.set_number(field, number);
}

void Request::set_column(Field field, io::InputColumn column) {
    if (!is_table(field)) {
        std::vector<std::string_view> tables;
        for (const Field other : all_fields()) {
            if (is_table(other)) tables.push_back(io::info(other).name);
        }
        io::refuse(field, "it is not a table: use " + io::one_of(tables));
    }
    std::vector<io::InputColumn>& known = tables_[field];
    const auto same = std::ranges::find(known, column.header(), &io::InputColumn::header);
    if (same == known.end()) {
        known.push_back(std::move(column));
    } else {
        *same = std::move(column);
    }
    inputs_.replace(field, io::Input{std::string{io::info(field).name}});
}

std::span<const io::InputColumn> Request::columns(Field field) const {
    const auto found = tables_.find(field);
    return found == tables_.end() ? std::span<const io::InputColumn>{} : found->second;
}

std::optional<io::Table> Request::table_in_memory(Field field) const {
    if (!tables_.contains(field)) return std::nullopt;
    return io::table_of(std::string{io::info(field).name}, columns(field));
}

io::Source Request::load_file(Field field) const {
    const auto name = io::read_file_name(inputs_, field);
    if (!name) {
        throw io::input_error(io::codes::missing, {.field = io::info(field).name},
                              "missing: give a file or a table of columns");
    }
    io::Source source = io::load_source(*name);
    source.table = io::info(field).name;
    source.sheet = io::sheet_for_table(field, inputs_);
    return source;
}

}  // namespace optmc::commands
