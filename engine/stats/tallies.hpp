// All that is remembered of the paths of some positions. Adding tallies is exact, in any order.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "engine/stats/bracket.hpp"
#include "engine/stats/exact_sum.hpp"

namespace optmc {

// The values at a level's three ranks, where a GPU has already picked them out of what it kept.
struct Picks {
    std::int64_t valid = 0;
    std::array<double, 3> values{};  // only those whose rank lies inside the bracket
    // Of the kept scores above the quantile: their number, and sums in steps of the TailGrid.
    std::int64_t count = 0;
    std::int64_t sum = 0;
    std::int64_t squares = 0;
};

// One array per statistic, position by position, so that each is one copy or one MPI_Reduce.
struct Tallies {
    std::size_t channels = 0;
    std::size_t levels = 0;
    std::vector<std::int64_t> paths;
    std::vector<double> min;  // of the payoff
    std::vector<double> max;
    std::vector<Moments> moments;           // per channel, about its shift
    std::vector<TailCounts> tails;          // per level
    std::vector<std::vector<double>> kept;  // per level: the scores inside, unless too many
    std::vector<Picks> picks;               // per level, or empty; stands in for `kept`

    // Empties them, keeping the memory.
    void reset(std::size_t positions, std::size_t channel_count, std::size_t level_count);

    // The same, for a caller that will overwrite every count and sum.
    void resize(std::size_t positions, std::size_t channel_count, std::size_t level_count);

    [[nodiscard]] std::size_t size() const { return paths.size(); }

    // Adds `other`, whose position 0 is `first` here, leaving it in no particular state.
    void absorb(Tallies& other, std::size_t first = 0);

    void keep_only(std::span<const std::size_t> positions);
};

// Keeps the rows of `width` values with these numbers, which rise.
template <class T>
void keep_rows(std::vector<T>& values, std::size_t width, std::span<const std::size_t> rows) {
    for (std::size_t row = 0; row < rows.size(); ++row) {
        for (std::size_t i = 0; i < width && row != rows[row]; ++i) {
            values[row * width + i] = std::move(values[rows[row] * width + i]);
        }
    }
    values.resize(rows.size() * width);
}

// Adds `times` of a score to a tail's sums, exactly.
void add_term(Moments& sums, const TailGrid& grid, double score, std::int64_t times = 1);

}  // namespace optmc
