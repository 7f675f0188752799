// Builds what Engine::risk takes, from a book and the flags:
//
//     book = book_for_revaluing(read_book(...), true);  // report book.errors, unless keep_going
//     job = read_risk_job(book, inputs, diagnostics);
//     result = engine.risk(job.entries, job.request, settings);
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "io/books/book.hpp"
#include "io/fields/inputs.hpp"
#include "io/risk/entries.hpp"
#include "io/risk/moves.hpp"
#include "io/tables/table.hpp"
#include "io/text/dates.hpp"
#include "io/text/diagnostics.hpp"
#include "optmc/ranks.hpp"
#include "optmc/risk.hpp"

namespace optmc::io {

// Tables that the caller holds in memory. Each takes the place of the file of the same name.
struct MovesTables {
    const Table* factors = nullptr;
    const Table* history = nullptr;
    const Table* vol_history = nullptr;
};

struct RiskJob {
    // The book's good rows, in order. One with no id is called "line 7".
    std::vector<BookEntry> entries{};
    RiskRequest request{};

    Field source = Field::factors;              // or history, or factor_vol
    std::string source_name{};                  // the name of the file of moves
    std::vector<Date> dates{};                  // the date of each day of a history
    std::vector<std::string> history_labels{};  // the history's columns that were read
    HistorySettings history{};
    std::string vol_history_name{};
    std::vector<std::string> moving_vols{};  // the underlyings whose vols move

    [[nodiscard]] bool is_historical() const {
        return std::holds_alternative<History>(request.moves);
    }
};

// Throws InputError unless there is exactly one source of moves, and the method uses every flag
// that was given. read_risk_job checks this too, but this can be called before any file is read.
void check_risk_inputs(const Inputs& inputs, MovesTables tables = {});

// `book` must come from book_for_revaluing. `diagnostics` holds what reading the book reported, and
// this corrects it and adds to it.
RiskJob read_risk_job(const Book& book, const Inputs& inputs, Diagnostics& diagnostics,
                      MovesTables tables = {});

// Every rank must call this. It copies rank 0's entries and request to the others, except for the
// on_scenarios callback.
void share(Ranks& ranks, RiskJob& job);

}  // namespace optmc::io
