// The book's own columns in a result: those that are copied, and the groups that others make.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "io/books/book.hpp"
#include "io/output/records.hpp"

namespace optmc::io {

// The rows that agree in every column of `by`, in their order in the book. Without `by` there are
// no groups. It refers to the book.
class RowGroups {
public:
    explicit RowGroups(const Book& book);

    [[nodiscard]] std::size_t count() const { return first_entries_.size(); }
    [[nodiscard]] std::size_t of(std::size_t entry) const { return groups_[entry]; }

    [[nodiscard]] std::string heading() const;                // "desk, currency"
    [[nodiscard]] std::string name(std::size_t group) const;  // "Exotics, EUR"

    // "keys": the group's cell under each header.
    void write_keys(TreeWriter& out, std::size_t group) const;

private:
    const KeptColumns* kept_;
    std::vector<std::size_t> groups_;  // by entry
    std::vector<std::size_t> first_entries_;
};

// "columns": the row's cells of `keep_columns`, if there are any.
void write_kept_cells(TreeWriter& out, const Book& book, std::size_t entry);

// Adds the columns of `keep_columns`, and then those of `by`. A header that the table has already
// gets "book_" in front. The book's rows are the table's last.
void add_kept_columns(ResultTable& table, const Book& book);

}  // namespace optmc::io
