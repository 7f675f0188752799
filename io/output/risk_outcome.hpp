// A book's risk together with the job that it answers, and the ways to write them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "io/books/book.hpp"
#include "io/output/kept_columns.hpp"
#include "io/output/records.hpp"
#include "io/risk/job.hpp"
#include "io/text/message.hpp"
#include "optmc/risk.hpp"
#include "optmc/settings.hpp"

namespace optmc::io {

// A position, an underlying, a group, or the sum of those that are too small to list.
struct RiskPart {
    std::string name{};
    std::string underlying{};
    double value = 0;
    std::size_t group = 0;     // a group's number
    std::vector<double> es{};  // its contribution to each tail; empty if the run was stopped
    std::optional<std::size_t> entry{};  // a position's index into RiskJob::entries
    std::vector<Tail> own_tails{};       // a group's, by itself

    void add(const RiskPart& other);
};

// The days of a history between which a scenario's moves happened.
struct Window {
    Date start;
    Date end;
};

// A simulated scenario has no window.
std::optional<Window> window_of(const RiskJob& job, std::uint64_t scenario);

// It refers to its arguments. `result` is what Engine::risk gave for `job`, which was read from
// `book`.
class RiskOutcome {
public:
    RiskOutcome(const Book& rows, const RiskJob& asked, const Settings& used,
                const RiskResult& found);

    const Book& book;
    const RiskJob& job;
    const Settings& settings;
    const RiskResult& result;
    const RowGroups groups;

    // True if no row was skipped and the run was not stopped.
    [[nodiscard]] bool is_complete() const { return result.complete && book.errors.empty(); }
    [[nodiscard]] bool has_contributions() const {
        return !result.tails.empty() && !result.tails[0].contributions.empty();
    }

    // `entry` is an index into RiskJob::entries.
    [[nodiscard]] RiskPart position(std::size_t entry) const;
    [[nodiscard]] std::vector<RiskPart> underlyings() const;  // as in RiskResult::underlyings
    [[nodiscard]] std::vector<RiskPart> by_group() const;     // those that have a good row

    // The row of the book that gave one of RiskJob::entries.
    [[nodiscard]] std::size_t row_of(std::size_t entry) const { return rows_[entry]; }

    // For each of RiskResult::underlyings and then each moving vol, its index in Factors::factors.
    // Empty for a history that is replayed.
    [[nodiscard]] const std::vector<std::size_t>& factors_in_use() const { return factors_in_use_; }

private:
    std::vector<std::size_t> rows_;
    std::vector<std::size_t> factors_in_use_;
};

// In what follows, `warnings` are the readers' and then the engine's, and the tables refer to their
// arguments.

// The whole result of `risk`, with every scenario's loss if those are given.
void write_risk(TreeWriter& out, const RiskOutcome& outcome,
                const std::vector<std::string>& warnings, Spelling spelling,
                const std::optional<std::vector<double>>& losses = {});

// For C and Python: the value and the contributions of each of the book's rows.
ResultTable risk_by_position(const RiskOutcome& outcome, Spelling spelling);

// For CSV: a row for the whole book, one for each underlying, and one for each of the book's rows.
ResultTable risk_by_part(const RiskOutcome& outcome, const std::vector<std::string>& warnings,
                         Spelling spelling);

// For RiskRequest::on_scenarios: a line of CSV for each loss, after the header if `first` is 0.
void write_scenarios(const RiskJob& job, std::uint64_t first, std::span<const double> losses,
                     const Sink& sink);

}  // namespace optmc::io
