// A book's risk beside the job that it answers, and the summaries that tables and reports show.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/books/book.hpp"
#include "io/risk/job.hpp"
#include "optmc/risk.hpp"
#include "optmc/settings.hpp"

namespace optmc::io {

// A position, an underlying, or all those that are too small to list.
struct RiskPart {
    std::string name{};
    std::string underlying{};  // of a position
    double value = 0;
    std::vector<double> es{};  // its contribution to each tail; none if the run was stopped
};

// The days of a history between which a scenario's moves happened.
struct Window {
    Date start;
    Date end;
};

// Nothing for a simulated scenario.
std::optional<Window> window_of(const RiskJob& job, std::uint64_t scenario);

// The places of the `most` values that are largest in size, from the highest value to the lowest.
std::vector<std::size_t> largest_in_size(std::span<const double> values, std::size_t most);

// `result` is Engine::risk's for `job`, which was read from `book`.
struct RiskOutcome {
    const Book& book;
    const RiskJob& job;
    const Settings& settings;
    const RiskResult& result;

    // No row was skipped, and the run was not stopped.
    [[nodiscard]] bool is_complete() const { return result.complete && book.errors.empty(); }
    [[nodiscard]] bool has_contributions() const {
        return !result.tails.empty() && !result.tails[0].contributions.empty();
    }

    [[nodiscard]] RiskPart position(std::size_t entry) const;
    [[nodiscard]] std::vector<RiskPart> underlyings() const;  // as in RiskResult::underlyings

    // Those with the largest part in the first tail, and then the rest as one: `most` in all.
    [[nodiscard]] std::vector<RiskPart> main_positions(std::size_t most) const;
    [[nodiscard]] std::vector<RiskPart> main_underlyings(std::size_t most) const;

    // "9 positions on 4 underlyings".
    [[nodiscard]] std::string describe_book() const;
    // "Loss over 10 trading days, simulated from factors.csv".
    [[nodiscard]] std::string describe_moves() const;
    // Its number, or its dates.
    [[nodiscard]] std::string describe(const Scenario& scenario) const;
    // "ACME -4.1%, BRIX +2.0%".
    [[nodiscard]] std::string largest_moves(const Scenario& scenario, std::size_t most) const;
};

// A table's row of headings and a row for each part: its name, its value, its contribution to
// each tail, and its share of the first.
std::vector<std::vector<std::string>> contribution_rows(std::string_view noun,
                                                        std::span<const RiskPart> parts,
                                                        std::span<const RiskTail> tails);

// The factors of the book's underlyings, as places in Factors::factors, by name.
std::vector<std::size_t> factors_in_use(const Factors& moves, const RiskResult& result);

}  // namespace optmc::io
