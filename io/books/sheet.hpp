// A table whose columns are known as fields: what a book and a market file have in common.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "io/books/book.hpp"
#include "io/books/options.hpp"
#include "io/books/term_column.hpp"
#include "io/infer/columns.hpp"
#include "optmc/errors.hpp"

namespace optmc::io {

class Sheet {
public:
    // Throws InputError for what is wrong with a whole column. The table must outlive the sheet.
    Sheet(const Table& table, const ColumnContext& context, const BookOptions& options,
          Diagnostics& diagnostics);

    [[nodiscard]] const Table& table() const { return *table_; }
    [[nodiscard]] const Columns& columns() const { return columns_; }
    [[nodiscard]] TermSet terms() const { return terms_; }  // those that have a column

    // As TermColumn::check_units, for the column of vols if there is one.
    void check_vols(const ModelOfRow& model_of_row, Diagnostics& diagnostics) const;

    // The row's cells among `wanted`. Each bad cell adds an error.
    Terms read(std::size_t row, TermSet wanted, std::vector<Diagnostic>& errors) const;

    // The error of a row, with the column named if the field has one.
    [[nodiscard]] Diagnostic error_in(std::size_t row, const InputError& error) const;

    // "column 'IV' (vol)", or the role alone if it has no column.
    [[nodiscard]] std::string label(Role role) const;

private:
    const Table* table_;
    Columns columns_;
    std::vector<TermColumn> term_columns_;
    TermSet terms_;
};

// Expiry beats days, and days beat maturity: erases the beaten from `terms`. Returns the days that
// they stood for.
std::vector<double> keep_one_maturity(Terms& terms);

}  // namespace optmc::io
