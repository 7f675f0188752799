// A priced book: each row's numbers, and their sums by underlying and for the whole.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <vector>

#include "io/books/book.hpp"
#include "io/output/results.hpp"
#include "optmc/result.hpp"
#include "optmc/settings.hpp"

namespace optmc::io {

// It has no standard error: positions share their random numbers, so their errors are correlated.
struct Total {
    std::size_t positions = 0;  // those that have a price
    double value = 0;
    // In the desk's units, in the order of named_greeks. None unless asked for, and no delta or
    // gamma over several underlyings, whose units differ.
    std::array<std::optional<double>, named_greeks.size()> greeks{};
};

struct Totals {
    std::vector<Total> by_underlying;  // as in Book::underlyings
    Total book;
};

// `result` is Engine::batch's for book.options.
struct PricedBook {
    const Book& book;
    const Settings& settings;
    const BatchResult& result;

    // An option's is the engine's, a stock's is exact, and a bad row's has no figures.
    [[nodiscard]] Valuation valuation(std::size_t entry) const;

    // No row was skipped, and none cut short.
    [[nodiscard]] bool is_complete() const;

    [[nodiscard]] Totals totals() const;
};

}  // namespace optmc::io
