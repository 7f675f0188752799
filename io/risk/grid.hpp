// What a factors file and a history share: a grid of numbers under the names of underlyings.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/infer/conventions.hpp"
#include "io/tables/read_table.hpp"

namespace optmc::io {

using Matches = std::vector<std::optional<std::size_t>>;

// For each of `wanted`, its place in `offered`: the same name or else the only one that is the same
// but for case, punctuation, a closing "(USD)" or a closing "Close". Empty names match nothing.
Matches match_names(std::span<const std::string> wanted, std::span<const std::string> offered);

// The places in `offered` of all the book's underlyings. Refuses those that have none, and notes
// those that are spelt differently. `holder` is "row" or "column".
std::vector<std::size_t> find_underlyings(const Table& table,
                                          std::span<const std::string> underlyings,
                                          std::span<const std::string> offered,
                                          std::string_view holder, Diagnostics& diagnostics);

[[noreturn]] void refuse_two_columns(const Table& table, std::string_view underlying);

// Reads a table whose header is told from its titles by `underlyings` and by `knows`.
Table read_grid(Source source, std::span<const std::string> underlyings, const KnowsHeader& knows,
                Diagnostics& diagnostics);

// The numbers in some columns of a table, which share one decimal mark.
class Grid {
public:
    Grid(const Table& table, const Conventions& conventions, std::span<const std::size_t> columns);

    // A copy whose errors name `field`, such as "vol" or "correlation".
    [[nodiscard]] Grid reading(std::string_view field) const {
        Grid named = *this;
        named.field_ = field;
        return named;
    }
    [[nodiscard]] std::string_view field() const { return field_; }

    struct Number {
        double value;  // a fraction, if it has a percent sign
        bool percent;
        bool currency;
    };

    // Nothing for a missing cell. One with no percent sign is multiplied by 10^shift. `allowed`
    // completes "use ..." if the cell is no number.
    [[nodiscard]] std::optional<Number> number(std::size_t row, std::size_t column,
                                               std::string_view allowed, int shift = 0) const;

    // "factors.csv, line 3: column 'vol': <problem>".
    [[noreturn]] void refuse(Code code, std::size_t row, std::size_t column,
                             const Message& problem) const;

    // The same, where the problem is "'-3' is not allowed: use <allowed>".
    [[noreturn]] void refuse_value(std::size_t row, std::size_t column,
                                   std::string_view allowed) const;

private:
    const Table* table_;
    std::string_view field_;
    DecimalMark mark_ = DecimalMark::point;
};

}  // namespace optmc::io
