// The values given for each field, by flags, a config file or a caller in C or Python.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "io/fields/fields.hpp"
#include "io/fields/terms.hpp"
#include "io/fields/values.hpp"
#include "io/text/diagnostics.hpp"
#include "optmc/errors.hpp"
#include "optmc/settings.hpp"

namespace optmc::io {

struct Input {
    std::string text;
    std::string file{};  // the config file that gave it; empty for a flag
    std::size_t line = 0;
    std::optional<double> number{};  // if C or Python gave one; `text` then only displays it
};

class Inputs {
public:
    // Throws InputError if the field has a value already. Only `column` and `term` may be
    // repeated, and their values are kept one to a line.
    void add(Field field, Input input);
    void replace(Field field, std::optional<Input> input);
    void set_number(Field field, double number);

    // Takes from `fallback` each field that is missing here. Fields that exclude each other, as
    // maturity and expiry do, count as one. Each of a contract's terms counts by itself.
    void fill_from(Inputs fallback);

    [[nodiscard]] const std::optional<Input>& find(Field field) const {
        return inputs_.at(index_of(field));
    }
    [[nodiscard]] bool has(Field field) const { return find(field).has_value(); }
    [[nodiscard]] std::optional<std::string> text(Field field) const;

    // The checked value, or nothing if the field was not given. `unit` is as for parse_value.
    [[nodiscard]] Value value(Field field, std::optional<Unit> unit = {}) const;

    // The same value, converted by value_as.
    template <class Type>
    [[nodiscard]] std::optional<Type> get(Field field) const {
        return value_as<Type>(value(field));
    }

    // Falls back to the default in the table of fields.
    template <class Type>
    [[nodiscard]] Type get_or_default(Field field) const {
        return value_as<Type>(has(field) ? value(field) : parse_value(field, info(field).fallback))
            .value();
    }

    // The error's message, with its field named as the user gave it: "--vol: ..." or
    // "job.ini, line 3: vol: ...".
    [[nodiscard]] std::string explain(const InputError& error,
                                      Spelling spelling = Spelling::flags) const;

private:
    std::array<std::optional<Input>, field_count> inputs_{};
};

// Reads whichever terms were given, and applies their units. It checks the sizes of rates and
// yields. The caller must check the vol, because a book may still change its model.
Terms read_terms(const Inputs& inputs, Diagnostics& diagnostics);

Settings read_settings(const Inputs& inputs);

// `sensitivities` may be true or false, and then names no file. This gives nothing otherwise.
std::optional<bool> switch_for_file(const Inputs& inputs, Field field);

// Returns the name in a field such as `output`. Throws InputError if the name is empty.
std::optional<std::string> read_file_name(const Inputs& inputs, Field field);

// The value of `sheet`, if it is meant for this table. It is the book's, unless only other tables
// are workbooks.
std::optional<std::string> sheet_for_table(Field table, const Inputs& inputs);

}  // namespace optmc::io
