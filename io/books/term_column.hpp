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

// Gives "column 'IV' (vol)", or "column 'vol'" if the header is the role's own name.
std::string column_label(const Table& table, std::size_t column, Role role);

// Gives the trimmed text, or nothing for a missing cell. Throws InputError for a spreadsheet's
// error, such as #N/A.
std::optional<std::string_view> text_of(std::string_view cell, Role role);

// Gives the model under which a row's vol is read, or nothing if it is not read.
using ModelOfRow = std::function<std::optional<Model>(std::size_t row)>;

class TermColumn {
public:
    struct Known {
        const Conventions& conventions;
        std::optional<Unit> unit{};             // from --vol-unit or --rate-unit
        std::optional<DateOrder> date_order{};  // as the OCC symbols imply it
        std::optional<std::size_t> ids{};       // the column that names the rows in warnings
    };

    // Decides the column's decimal mark or date order, and its unit. Throws InputError if these are
    // ambiguous. It also calls check_units, except for vols, whose check needs the models.
    TermColumn(const Table& table, Field field, std::size_t column, const Known& known,
               Diagnostics& diagnostics);

    [[nodiscard]] Field field() const { return field_; }

    // Gives nothing for a missing cell. Throws InputError for a value that is not allowed.
    [[nodiscard]] Value read(std::size_t row) const;

    // Warns of values that may be in the wrong unit. Throws InputError if one is too large to be a
    // fraction and nothing says that it is a percentage.
    void check_units(const ModelOfRow& model_of_row, Diagnostics& diagnostics) const;

private:
    [[nodiscard]] std::optional<Annual> annual(std::size_t row) const;
    [[nodiscard]] std::optional<double> number(std::size_t row) const;
    [[noreturn]] void refuse_cell(std::string_view text) const;
    void add_row(Occurrences& rows, std::size_t row) const;
    void check_years(Diagnostics& diagnostics) const;
    void warn_of_unit(const Occurrences& where, const Message& text,
                      Diagnostics& diagnostics) const;

    const Table* table_;
    Field field_;
    const Domain* domain_;
    std::size_t column_;
    std::optional<std::size_t> ids_;
    DecimalMark mark_ = DecimalMark::point;
    DateOrder order_ = DateOrder::dmy;
    std::optional<int> shift_;  // the power of ten of the stated unit, for a cell with no %
};

}  // namespace optmc::io
