// A grid of numbers in a table, as in a factors file or a history.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>

#include "io/infer/conventions.hpp"
#include "io/tables/table.hpp"

namespace optmc::io {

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
