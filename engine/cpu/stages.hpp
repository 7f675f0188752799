// The stages of the CPU's pipeline, compiled once for each instruction set.
//
// They pass a tile that fits in the L1 cache from one to the next, so one indirect call per tile
// costs nothing, and a profiler sees each on its own line.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "engine/devices/task.hpp"

namespace optmc::cpu {

inline constexpr int tile_turns = 8;
inline constexpr int tile_size = tile_turns * group_paths;
inline constexpr int tile_slack = 32;  // stages may touch this many values past a tile's end
inline constexpr std::size_t walk_state_scalars =
    sizeof(WalkState<double, group_paths>) / sizeof(double);

// One channel's running sums, lane by lane.
template <class Scalar>
struct alignas(64) LaneSums {
    std::array<Scalar, lanes> sums{};
    std::array<Scalar, lanes> squares{};
};

// Some turns of normals, and a group of paths that may be under way when they begin and end.
template <class Scalar>
struct PathTile {
    const Scalar* normals;
    int turns;
    int steps;
    int first_step;
    Scalar* unfinished;  // room for a group's sums, or for its walks' states
    Scalar* values;      // where settled groups go: a tile for each channel
};

struct Sifted {
    double min;
    double max;
    int candidates;
};

// What one tile's candidates add to a TailCounts.
struct TailTotals {
    double from_low;  // the number of scores at least the low end, and so on
    double over_low;
    double from_high;
    double over_high;
    double sum;
    double squares;
};

template <class Scalar>
struct PrecisionStages {
    void (*normals)(const std::uint32_t* words, int turns, Scalar* normals);
    // All of one group's normals.
    void (*sobol)(const SobolDimension* dimensions, int count, int motions, std::uint64_t group,
                  Scalar* normals);
    void (*paths)(const Recipe& recipe, const PathTile<Scalar>& tile);  // unless it is Walked
    void (*walks)(const Walked& recipe, const Walk* walks, const PathTile<Scalar>& tile);
    // For one group of scenarios, or its first `count`.
    void (*moves)(const RiskView& view, const Scalar* normals, Scalar* moves);
    void (*risk_losses)(const RiskView& view, const Scalar* moves, Scalar* losses);
    void (*contract_losses)(const RiskView& view, std::uint32_t contract, const Scalar* moves,
                            int count, Scalar* losses);
    void (*moments)(const Scalar* values, int count, Scalar shift, LaneSums<Scalar>& sums);
    // Finds the extremes, and writes the scores that reach the threshold.
    Sifted (*sift)(const Scalar* payoffs, int count, Scalar side, Scalar threshold, double* scores);
};

// Counts of words are multiples of 128.
struct Stages {
    void (*philox)(std::uint64_t seed, std::uint64_t chunk, std::uint64_t first_word, int count,
                   std::uint32_t* words);
    // `state` is the last 624 untempered words, with room for a tile more.
    void (*twister)(std::uint32_t* state, int count, std::uint32_t* words);
    PrecisionStages<double> doubles;
    PrecisionStages<float> singles;
    // For ordinary scores (see TailGrid).
    TailTotals (*tail)(double* scores, int count, const Bracket& bracket, const TailGrid& grid);

    template <class Scalar>
    [[nodiscard]] const PrecisionStages<Scalar>& in() const {
        if constexpr (is_double<Scalar>) {
            return doubles;
        } else {
            return singles;
        }
    }
};

std::vector<Isa> built_isas();
std::vector<Isa> usable_isas();  // the fastest last
const Stages& stages_for(Isa isa);

}  // namespace optmc::cpu
