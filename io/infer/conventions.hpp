// Decides a column's decimal mark and date order from all of its cells, never cell by cell.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "io/infer/spelt_date.hpp"
#include "io/infer/spelt_number.hpp"
#include "io/tables/table.hpp"

namespace optmc::io {

// The decimal mark of one cell, in a column whose text has the mark `in_column`.
inline DecimalMark mark_of(TableCell cell, DecimalMark in_column) {
    return cell.is_number ? DecimalMark::point : in_column;
}

struct StatedConventions {
    std::optional<DecimalMark> decimal{};
    std::optional<DateOrder> date_order{};
    bool binding = true;  // else they settle only what the file leaves open
};

// In this order: what was stated; the cells of the column that have one reading, by majority; the
// file's other columns, if they agree. If none of these tells and the choice matters, throws
// InputError naming the flag, except that 4.400 is a decimal where commas separate the cells.
class Conventions {
public:
    // `labels` are columns of names, which prove nothing however much they look like numbers.
    Conventions(const Table& table, StatedConventions stated, std::vector<std::size_t> labels = {});

    [[nodiscard]] DecimalMark decimal_mark(std::size_t column) const;

    // `implied` is what the caller knows from elsewhere in the file.
    [[nodiscard]] DateOrder date_order(std::size_t column,
                                       std::optional<DateOrder> implied = {}) const;

private:
    const Table* table_;
    StatedConventions stated_;
    std::vector<std::size_t> labels_;
};

}  // namespace optmc::io
