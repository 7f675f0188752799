// One column of a book or market file, read as one term of a position.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "io/fields/values.hpp"
#include "io/infer/conventions.hpp"
#include "io/infer/headers.hpp"
#include "io/tables/table.hpp"
#include "io/text/diagnostics.hpp"

namespace optmc::io {

// "column 'IV' (vol)", or "column 'vol'".
std::string column_label(const Table& table, std::size_t column, Role role);

// The cell's text, unless it is missing. Throws InputError for a spreadsheet's error.
std::optional<std::string_view> text_of(std::string_view cell, Role role);

// The model under which a row's vol is read.
using ModelOfRow = std::function<Model(std::size_t row)>;

class TermColumn {
public:
    struct Known {
        const Conventions& conventions;
        std::optional<Unit> unit{};             // by its flag
        std::optional<DateOrder> date_order{};  // by OCC symbols
    };

    // Decides the column's convention and unit. Throws InputError if the convention is open, and
    // as check_units does for any column but a vol's.
    TermColumn(const Table& table, Field field, std::size_t column, const Known& known,
               Diagnostics& diagnostics);

    [[nodiscard]] Field field() const { return field_; }

    // Nothing for a missing cell. Throws InputError for the field.
    [[nodiscard]] Value read(std::size_t row) const;

    // Throws InputError if any cell is too large to be a fraction, and nothing says that it is a
    // percentage.
    void check_units(const ModelOfRow& model_of_row, Diagnostics& diagnostics) const;

private:
    [[nodiscard]] std::optional<Annual> annual(std::size_t row) const;
    [[nodiscard]] std::optional<double> number(std::size_t row) const;
    [[noreturn]] void refuse_cell(std::string_view text) const;
    void check_years(Diagnostics& diagnostics) const;
    void warn_of_unit(const Occurrences& where, const Message& text,
                      Diagnostics& diagnostics) const;

    const Table* table_;
    Field field_;
    const Domain* domain_;
    std::size_t column_;
    DecimalMark mark_ = DecimalMark::point;
    DateOrder order_ = DateOrder::dmy;
    std::optional<int> shift_;  // of a number with no percent sign, where a unit is stated
};

}  // namespace optmc::io
