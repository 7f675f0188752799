// What a caller in another language asks for.
#include "bindings/request.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "io/text/numbers.hpp"
#include "io/text/text.hpp"

namespace optmc::bindings {
namespace {

using io::Field;

std::vector<Field> fields_of_any_command() {
    std::vector<Field> fields;
    for (const Command command : {Command::price, Command::batch, Command::risk}) {
        const std::vector<Field> own = fields_of(command);
        fields.insert(fields.end(), own.begin(), own.end());
    }
    return fields;
}

}  // namespace

std::vector<Field> fields_of(Command command) {
    using enum io::Group;
    std::vector groups{position, units, report, simulation, hardware, long_runs};
    if (command != Command::price) groups.push_back(books);
    if (command != Command::risk) return io::fields_in(groups);
    groups.push_back(risk);
    std::vector<Field> fields = io::fields_in(groups);
    for (const Field for_prices :
         {Field::greeks, Field::antithetic, Field::control_variate, Field::target_error}) {
        std::erase(fields, for_prices);
    }
    return fields;
}

bool is_table(Field field) {
    return field == Field::book || field == Field::market || field == Field::factors ||
           field == Field::history;
}

Field field_named(std::string_view name) {
    for (std::size_t index = 0; index < io::field_count; ++index) {
        const io::FieldInfo& row = io::info(static_cast<Field>(index));
        if (row.name == name) return row.field;
    }
    const auto meant = io::closest_field(name, fields_of_any_command());
    throw InputError(
        "", fmt::format("{} is not a field{}", io::in_quotes(name),
                        meant ? fmt::format(": did you mean {}?", io::info(*meant).name) : ""));
}

std::string without_flags(std::string_view message) {
    std::string text;
    for (std::size_t start = 0; (start = message.find("--")) != std::string_view::npos;) {
        const std::size_t end =
            std::min(message.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-", start),
                     message.size());
        const std::string_view flag = message.substr(start, end - start);
        const auto field = io::find_field(flag.substr(2));
        const bool is_quoted = start > 0 && message[start - 1] == '\'';
        text += message.substr(0, start);
        text += field && !is_quoted ? io::info(*field).name : flag;
        message.remove_prefix(end);
    }
    return text += message;
}

void Request::set(Field field, std::optional<std::string> text) {
    tables_.erase(field);
    inputs_.replace(field, text ? std::optional{io::Input{std::move(*text)}} : std::nullopt);
}

void Request::set_column(Field field, InputColumn column) {
    if (!is_table(field)) {
        io::refuse(field, "it is not a table: use book, market, factors or history");
    }
    std::vector<InputColumn>& columns = tables_[field];
    const auto same = std::ranges::find(columns, column.header(), &InputColumn::header);
    if (same == columns.end()) {
        columns.push_back(std::move(column));
    } else {
        *same = std::move(column);
    }
    inputs_.replace(field, io::Input{std::string{io::info(field).name}});
}

void Request::require_only_fields_of(Command command) const {
    const std::vector<Field> fields = fields_of(command);
    for (std::size_t index = 0; index < io::field_count; ++index) {
        const auto field = static_cast<Field>(index);
        if (inputs_.has(field) && std::ranges::count(fields, field) == 0) {
            io::refuse(field, fmt::format("{} does not take it", name_of(command)));
        }
    }
}

std::optional<io::Table> Request::table_in_memory(Field field) const {
    const auto found = tables_.find(field);
    if (found == tables_.end()) return std::nullopt;
    return io::table_of(std::string{io::info(field).name}, found->second);
}

io::Source Request::file(Field field) const {
    const auto name = io::read_file_name(inputs_, field);
    if (!name) io::refuse(field, "missing: give a file or a table of columns");
    return io::load_source(*name);
}

std::string Request::fingerprint(Command command) const {
    std::size_t hash = 0;
    const auto add = [&](std::string_view text) {
        hash = 31 * hash + std::hash<std::string_view>{}(text);
    };
    add(name_of(command));
    for (const Field field : fields_of(command)) {
        if (!inputs_.has(field) || io::info(field).group == io::Group::hardware) continue;
        add(io::info(field).name);
        if (const auto table = tables_.find(field); table != tables_.end()) {
            for (const InputColumn& column : table->second) {
                add(column.header());
                for (std::size_t row = 0; row < column.rows(); ++row) add(column.cell(row).text);
            }
        } else {
            add(is_table(field) ? file(field).bytes : inputs_.text(field).value_or(""));
        }
    }
    return fmt::to_string(hash);
}

}  // namespace optmc::bindings
