// Sensitivities under the user's names, as a tree and as a table; and a book's totals of them.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/books/book.hpp"
#include "io/output/records.hpp"
#include "optmc/result.hpp"

namespace optmc::io {

class PricedBook;

// It is empty where they are not known, which is not the same as having no rows.
using Sensitivities = std::optional<std::vector<Sensitivity>>;

// The engine knows only the names that pick something from the market. This gives the other rows
// the position's underlying or, for a rate, its currency.
void name_sensitivities(Valuation& valuation, std::string_view underlying,
                        std::string_view currency);

// The same for each option of a book.
void name_sensitivities(const Book& book, std::span<Valuation> valuations);

// By entry, the underlying that a row's sensitivities count under. Rows that name none are on one
// underlying only if they have one spot and one currency. Else each is named for those.
std::vector<std::string> underlyings_of_sensitivities(const Book& book);

// Those of the book's value, in the report's currency. There are none if a position has none.
Sensitivities total_sensitivities(const PricedBook& priced);

// The key "sensitivities".
void write_sensitivities(TreeWriter& out, const Sensitivities& rows);

// Those of one position or, with no id, a book's totals.
struct OwnedSensitivities {
    std::string id;
    const Sensitivities* rows;
};

// The lines of the file. A position whose rows are not known has one line, with its id alone.
ResultTable sensitivity_lines(std::vector<OwnedSensitivities> owners);
ResultTable sensitivity_lines(const PricedBook& priced);

}  // namespace optmc::io
