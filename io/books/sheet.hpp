// A table whose columns have been matched to fields. Books and market files are both read so.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "io/books/book.hpp"
#include "io/books/contract_column.hpp"
#include "io/books/options.hpp"
#include "io/books/term_column.hpp"
#include "io/infer/columns.hpp"
#include "optmc/errors.hpp"

namespace optmc::io {

class Sheet {
public:
    // Throws InputError for a fault in a whole column. The table must outlive the sheet.
    Sheet(const Table& table, const ColumnContext& context, const BookOptions& options,
          Diagnostics& diagnostics);

    [[nodiscard]] const Table& table() const { return *table_; }
    [[nodiscard]] const Columns& columns() const { return columns_; }
    [[nodiscard]] const ContractColumn& contracts() const { return contracts_; }
    [[nodiscard]] const std::vector<std::string>& unread_columns() const { return unread_; }
    [[nodiscard]] TermSet terms() const { return terms_; }  // the terms that have a column

    // Calls TermColumn::check_units on the column of vols, if there is one.
    void check_vols(const ModelOfRow& model_of_row, Diagnostics& diagnostics) const;

    // Reads the row's cells for the `wanted` terms. Each bad cell adds an error to `errors`.
    Terms read(std::size_t row, TermSet wanted, std::vector<Diagnostic>& errors) const;

    // Adds the file and the row's line to `error`, and names the field's column in its message.
    [[nodiscard]] Diagnostic error_in(std::size_t row, const InputError& error) const;

    // Gives "column 'IV' (vol)", or only "vol" if the role has no column.
    [[nodiscard]] std::string label(Role role) const;

private:
    const Table* table_;
    Columns columns_;
    ContractColumn contracts_;
    std::vector<std::string> unread_;
    std::vector<TermColumn> term_columns_;
    TermSet terms_;
};

// Keeps only the first of expiry, days and maturity that `terms` has. Returns the others, in days,
// so that the caller can check that they agree.
std::vector<double> keep_one_maturity(Terms& terms);

}  // namespace optmc::io
