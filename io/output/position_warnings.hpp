// The engine's warnings about a book's positions, once for each kind.
#pragma once

#include <deque>
#include <vector>

#include "io/books/book.hpp"
#include "io/text/fault_group.hpp"
#include "optmc/result.hpp"

namespace optmc::io {

class PositionWarnings {
public:
    // It refers to the book.
    explicit PositionWarnings(const Book& book) : book_(&book) {}

    // Takes the entries in the book's order.
    void add(std::size_t entry, const Valuation& valuation);

    // One warning for each code and field, with the count of the positions that have it and the
    // first of their lines and ids.
    [[nodiscard]] std::vector<Diagnostic> by_kind() const;

private:
    const Book* book_;
    std::deque<Diagnostic> firsts_;   // that the groups refer to
    std::vector<FaultGroup> groups_;  // there are few kinds, so a search is quickest
};

}  // namespace optmc::io
