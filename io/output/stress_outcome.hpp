// A book's losses under shocks, together with the job that they answer, and the ways to write them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/books/book.hpp"
#include "io/output/kept_columns.hpp"
#include "io/output/records.hpp"
#include "io/risk/entries.hpp"
#include "io/risk/shocks.hpp"

namespace optmc::io {

// It refers to all but its last two members, which follow from the book.
struct StressOutcome {
    const Book& book;
    const std::vector<BookEntry>& entries;
    const StressRequest& request;
    const std::optional<ShockGrid>& grid;  // if the scenarios are its combinations
    const Settings& settings;
    const StressResult& result;

    struct Group {
        std::size_t number = 0;  // among `groups`
        double value = 0;
    };

    [[nodiscard]] std::vector<Group> by_group() const;  // as StressLoss::group_losses
    [[nodiscard]] std::size_t worst() const;            // the scenario with the largest loss

    RowGroups groups{book};
    std::vector<std::size_t> rows = good_rows_of(book);  // by entry
};

// The whole result of `stress`. `warnings` are the readers' and then the engine's.
void write_stress(TreeWriter& out, const StressOutcome& outcome,
                  const std::vector<std::string>& warnings, Spelling spelling);

// A row for each scenario. It refers to its arguments.
ResultTable stress_by_scenario(const StressOutcome& outcome,
                               const std::vector<std::string>& warnings);

}  // namespace optmc::io
