// Which random word feeds which path. Every backend follows this; it is why they give the same
// bits.
//
// A job's paths are cut into chunks, and each chunk has a stream of 32-bit words of its own. The
// stream is read in turns of 128 words. In a turn, lane l (0 to 31) takes words 4l to 4l + 3, and
// Box-Muller turns them into normals l and 32 + l (from the first two) and 64 + l and 96 + l. Paths
// go in groups of 128: draw d of path i in group g is normal i of turn g * draws + d. In each step
// a path draws the model's normals and then the payoff's, each for every asset in turn. A risk
// scenario draws factor by factor.
//
// With antithetic paths each turn becomes two: paths 2k and 2k + 1 get z and -z, where z is normal
// 2k in the first and normal 2k + 1 in the second.
//
// Sobol has no words: path p is point p / 32 of scramble p mod 32, so each lane sums one scramble.
#pragma once

#include <cstdint>

#include "rng/lanes/lanes.hpp"

namespace optmc {

inline constexpr int lanes = 32;
inline constexpr int group_paths = 128;  // also the words, and the normals, of a turn
inline constexpr int price_chunk_turns = 128;
// A risk chunk is small, as one scenario may revalue millions of positions.
inline constexpr int risk_chunk_turns = 8;
inline constexpr int max_chunk_paths = price_chunk_turns * group_paths;

// How a job's paths are cut into chunks. A chunk's size depends only on the work per path, so a run
// is a prefix of every longer run.
struct Layout {
    int draws = 1;                       // normals per path
    std::uint64_t paths = 0;             // in the whole job; the last chunk may be short
    int most_turns = price_chunk_turns;  // per chunk, unless one group needs more

    [[nodiscard]] OPTMC_KERNEL int chunk_paths() const {
        return group_paths * max(1, most_turns / draws);
    }

    [[nodiscard]] OPTMC_KERNEL std::uint64_t chunks() const {
        return (paths + chunk_paths() - 1) / chunk_paths();
    }

    [[nodiscard]] OPTMC_KERNEL std::uint64_t paths_before(std::uint64_t chunk) const {
        return min<std::uint64_t>(paths, chunk * chunk_paths());
    }

    [[nodiscard]] OPTMC_KERNEL int paths_in(std::uint64_t chunk) const {
        return static_cast<int>(paths_before(chunk + 1) - paths_before(chunk));
    }

    [[nodiscard]] OPTMC_KERNEL int turns_for(int path_count) const {
        return (path_count + group_paths - 1) / group_paths * draws;
    }
};

// Chunks or positions from `first` up to but not including `end`.
struct Range {
    std::uint64_t first = 0;
    std::uint64_t end = 0;

    [[nodiscard]] OPTMC_KERNEL std::uint64_t size() const { return end - first; }

    // Cuts the range into `count` nearly equal pieces, and returns the one at `index`.
    [[nodiscard]] OPTMC_KERNEL Range piece(std::uint64_t index, std::uint64_t count) const {
        return {first + size() * index / count, first + size() * (index + 1) / count};
    }
};

}  // namespace optmc
