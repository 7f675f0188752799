// A book's good rows as the entries that Engine::risk and Engine::stress take.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "io/books/book.hpp"
#include "io/text/diagnostics.hpp"
#include "optmc/ranks.hpp"
#include "optmc/risk.hpp"

namespace optmc::io {

// Turns into bad rows those that name no underlying when others do. If `moves_lognormally`, it does
// the same for those that such a move cannot take.
Book book_for_revaluing(Book book, bool moves_lognormally);

// In the book's order. One with no id is called "line 7". Throws InputError if there is none.
std::vector<BookEntry> entries_of(const Book& book, Diagnostics& diagnostics);

// The row of the book that gives each entry.
std::vector<std::size_t> good_rows_of(const Book& book);

// Each entry's group by the columns of `by`, from 0 and with no gap. It is empty without them.
std::vector<std::uint32_t> groups_of(const Book& book);

struct BookUnderlyings {
    std::vector<std::string> all{};  // sorted, with the pairs that convert values
    std::vector<std::string> with_options{};
};

BookUnderlyings underlyings_in(const std::vector<BookEntry>& entries);

// Throws InputError for an underlying with two spots, as Engine::risk would, but with their lines.
void require_one_spot_each(const Book& book, const std::vector<BookEntry>& entries);

// Every rank must call this. It copies rank 0's entries and market to the others.
void share(Ranks& ranks, std::vector<BookEntry>& entries, MarketData& market);

}  // namespace optmc::io
