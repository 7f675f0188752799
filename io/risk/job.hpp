// From a book that has been read, and the flags, to what Engine::risk takes:
//
//     book = book_for_risk(read_book(...), inputs);   // report book.errors, unless keep_going
//     job = read_risk_job(book, inputs, diagnostics);
//     result = engine.risk(job.entries, job.request, settings);
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "io/books/book.hpp"
#include "io/fields/inputs.hpp"
#include "io/tables/table.hpp"
#include "io/text/dates.hpp"
#include "io/text/diagnostics.hpp"
#include "optmc/ranks.hpp"
#include "optmc/risk.hpp"

namespace optmc::io {

// For a caller that holds a table in place of a file's name.
struct MovesTables {
    const Table* factors = nullptr;
    const Table* history = nullptr;
};

struct RiskJob {
    // The book's good rows, in order. One with no id is called "line 7".
    std::vector<BookEntry> entries{};
    RiskRequest request{};

    std::vector<std::size_t> lines{};  // of the entries
    Field source = Field::factors;     // or history, or factor_vol
    std::string source_name{};         // of the file
    std::vector<Date> dates{};         // of a history's days

    [[nodiscard]] bool is_historical() const {
        return std::holds_alternative<History>(request.moves);
    }
};

// Throws InputError unless there is one source of moves, and a use for each flag about them.
// read_risk_job checks the same; this needs no file.
void check_risk_inputs(const Inputs& inputs, MovesTables tables = {});

// Makes bad rows of those that cannot be revalued, and of those that alone name no underlying.
Book book_for_risk(Book book, const Inputs& inputs);

// `book` is book_for_risk's, and `diagnostics` those of its reading, to which this adds.
RiskJob read_risk_job(const Book& book, const Inputs& inputs, Diagnostics& diagnostics,
                      MovesTables tables = {});

// Collective. Gives every rank rank 0's entries and request, but for its on_scenarios.
void share(Ranks& ranks, RiskJob& job);

}  // namespace optmc::io
