// A grid of numbers under the names of underlyings, as in a factors file or a history.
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

// Gives the index in `offered` of each wanted name. If there is no exact match, it takes the only
// name that differs just in case, punctuation, or a trailing "(USD)" or "Close". Empty names match
// nothing.
Matches match_names(std::span<const std::string> wanted, std::span<const std::string> offered);

// Gives the index in `offered` of each of the book's underlyings. Throws InputError if one is
// absent, and notes those that are spelt differently. `holder` is "row" or "column".
std::vector<std::size_t> find_underlyings(const Table& table,
                                          std::span<const std::string> underlyings,
                                          std::span<const std::string> offered,
                                          std::string_view holder, Diagnostics& diagnostics);

[[noreturn]] void refuse_two_columns(const Table& table, std::string_view underlying);

// Reads a table, recognising its header row by the names of `underlyings` and by `knows`.
Table read_grid(Source source, std::span<const std::string> underlyings, const KnowsHeader& knows,
                Diagnostics& diagnostics);

// The numbers in some columns of a table, which share one decimal mark.
class Grid {
public:
    Grid(const Table& table, const Conventions& conventions, std::span<const std::size_t> columns);

    // Returns a copy whose errors name `field`, such as "vol" or "correlation".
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

    // Gives nothing for a missing cell. A number with no percent sign is multiplied by 10^shift. If
    // the cell is not a number, this throws an InputError that ends "use <allowed>".
    [[nodiscard]] std::optional<Number> number(std::size_t row, std::size_t column,
                                               std::string_view allowed, int shift = 0) const;

    // Throws InputError: "factors.csv, line 3: column 'vol': <problem>".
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
