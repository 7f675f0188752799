// The figures of early exercise, for people.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "io/report/tables.hpp"

namespace optmc::io {

// What is unknown is empty.
struct ExerciseFigures {
    std::string chance{};     // "61.2%"
    std::string mean_time{};  // in years
    Figure lower{};           // one of these two is the price, unless it is no bound
    Figure upper{};

    [[nodiscard]] bool has_both_bounds() const {
        return !lower.value.empty() && !upper.value.empty();
    }
};

ExerciseFigures exercise_figures(const Valuation& valuation);

// Sentences that say which side of the value the price is on. Empty without early exercise.
std::string meaning_of_price(const PricedPosition& priced);

// A row for each of these entries that was simulated with a right to end it early.
TextTable exercise_table(const PricedBook& priced, std::span<const std::size_t> entries);

// As meaning_of_price, for each kind of right in the book.
std::vector<std::string> meanings_of_prices(const PricedBook& priced);

}  // namespace optmc::io
