#include "engine/stats/tallies.hpp"

#include <algorithm>
#include <utility>

namespace optmc {
namespace {

// Adds a * b exactly, as the rounded product plus its rounding error.
void add_product(ExactSum& sum, double a, double b) {
    const double product = a * b;
    sum.add(product);
    sum.add(fma(a, b, -product));
}

}  // namespace

void Tallies::resize(std::size_t positions, std::size_t channel_count, std::size_t level_count) {
    channels = channel_count;
    levels = level_count;
    paths.assign(positions, 0);
    min.assign(positions, infinity);
    max.assign(positions, -infinity);
    moments.resize(positions * channels);
    tails.resize(positions * levels);
    kept.resize(positions * levels);
    for (std::vector<double>& scores : kept) scores.clear();
    picks.clear();
    narrowed.clear();
}

void Tallies::reset(std::size_t positions, std::size_t channel_count, std::size_t level_count) {
    moments.clear();
    tails.clear();
    resize(positions, channel_count, level_count);
}

void Tallies::absorb(Tallies& other, std::size_t first) {
    if (other.size() == size() && std::ranges::all_of(paths, [](auto n) { return n == 0; })) {
        std::swap(*this, other);
        return;
    }
    for (std::size_t i = 0; i < other.size(); ++i) {
        paths[first + i] += other.paths[i];
        min[first + i] = std::min(min[first + i], other.min[i]);
        max[first + i] = std::max(max[first + i], other.max[i]);
    }
    for (std::size_t i = 0; i < other.moments.size(); ++i) {
        moments[first * channels + i].add(other.moments[i]);
    }
    for (std::size_t i = 0; i < other.tails.size(); ++i) {
        TailCounts& counts = tails[first * levels + i];
        counts.at_low += other.tails[i].at_low;
        counts.inside += other.tails[i].inside;
        counts.at_high += other.tails[i].at_high;
        counts.above += other.tails[i].above;
        counts.beyond.add(other.tails[i].beyond);
        std::vector<double>& scores = kept[first * levels + i];
        scores.insert(scores.end(), other.kept[i].begin(), other.kept[i].end());
    }
}

void Tallies::keep_only(std::span<const std::size_t> positions) {
    keep_rows(paths, 1, positions);
    keep_rows(min, 1, positions);
    keep_rows(max, 1, positions);
    keep_rows(moments, channels, positions);
    keep_rows(tails, levels, positions);
    keep_rows(kept, levels, positions);
    picks.clear();
    narrowed.clear();
}

void add_term(Moments& sums, const TailGrid& grid, double score, std::int64_t times) {
    if (times == 0) return;
    const double term = grid.term(score);
    if (times == 1) {
        sums.sum.add(term);
        sums.squares.add(TailGrid::square(term));
        return;
    }
    add_product(sums.sum, term, static_cast<double>(times));
    add_product(sums.squares, TailGrid::square(term), static_cast<double>(times));
}

}  // namespace optmc
