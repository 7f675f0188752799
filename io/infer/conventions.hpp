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
    bool binding = true;  // if false, they apply only where the file itself is ambiguous
};

// A convention is decided by the first of these that gives an answer: what the user stated; the
// majority of the column's unambiguous cells; the file's other columns, if they agree. If none does
// and the choice matters, this throws InputError, naming the flag. The one exception is that 4.400
// is a decimal in a comma-separated file.
class Conventions {
public:
    // `labels` are the columns of ids and names. They are never evidence, even if they look like
    // numbers.
    Conventions(const Table& table, StatedConventions stated, std::vector<std::size_t> labels = {});

    // The same, for columns whose cells may be lists.
    [[nodiscard]] Conventions of_lists() const;

    [[nodiscard]] DecimalMark decimal_mark(std::size_t column) const;

    // A header such as "Expiry (dd/mm/yyyy)" overrides everything else. `implied` is an order that
    // the caller has found elsewhere in the file.
    [[nodiscard]] DateOrder date_order(std::size_t column,
                                       std::optional<DateOrder> implied = {}) const;

private:
    const Table* table_;
    StatedConventions stated_;
    std::vector<std::size_t> labels_;
    bool of_lists_ = false;
};

}  // namespace optmc::io
