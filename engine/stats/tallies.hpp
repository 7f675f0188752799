// Tallies: the counts, sums and scores kept from some items' paths. They add exactly, in any order.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "engine/stats/bracket.hpp"
#include "engine/stats/exact_sum.hpp"

namespace optmc {

// The scores at a tail's three QuantileRanks, if a GPU has already selected them.
struct Picks {
    std::int64_t valid = 0;
    std::array<double, 3> values{};  // set only where the rank lies inside the bracket
    // The number of kept scores above the quantile, and their sums in steps of the TailGrid.
    std::int64_t count = 0;
    std::int64_t sum = 0;
    std::int64_t squares = 0;
};

// Each statistic has one array, in order of position, so that it takes one copy or one MPI_Reduce.
struct Tallies {
    std::size_t channels = 0;
    std::size_t levels = 0;
    std::vector<std::int64_t> paths;
    std::vector<double> min;  // the payoff's extremes
    std::vector<double> max;
    std::vector<Moments> moments;           // per channel, about its shift
    std::vector<TailCounts> tails;          // per confidence level
    std::vector<std::vector<double>> kept;  // per tail: the scores in its bracket, up to a capacity
    std::vector<Picks> picks;               // per tail, or empty; stands in for `kept`
    std::vector<Bracket> narrowed;          // per tail, if a GPU chose the brackets itself

    // Resizes and zeroes the tallies, reusing their memory.
    void reset(std::size_t positions, std::size_t channel_count, std::size_t level_count);

    // Like reset, but leaves `moments` and `tails` for the caller to overwrite.
    void resize(std::size_t positions, std::size_t channel_count, std::size_t level_count);

    [[nodiscard]] std::size_t size() const { return paths.size(); }

    // Adds `other`, whose position 0 is `first` here. It leaves `other` in an unspecified state.
    void absorb(Tallies& other, std::size_t first = 0);

    void keep_only(std::span<const std::size_t> positions);
};

// Keeps only the listed rows, each of `width` values. The list must be in rising order.
template <class T>
void keep_rows(std::vector<T>& values, std::size_t width, std::span<const std::size_t> rows) {
    for (std::size_t row = 0; row < rows.size(); ++row) {
        for (std::size_t i = 0; i < width && row != rows[row]; ++i) {
            values[row * width + i] = std::move(values[rows[row] * width + i]);
        }
    }
    values.resize(rows.size() * width);
}

// Adds a score to a tail's sums `times` times, exactly.
void add_term(Moments& sums, const TailGrid& grid, double score, std::int64_t times = 1);

}  // namespace optmc
