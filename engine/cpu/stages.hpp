// The stages of the CPU's pipeline, compiled once for each instruction set.
//
// Each stage hands the next a tile that fits in the L1 cache. One indirect call per tile costs next
// to nothing, and lets a profiler show each stage on its own line.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "engine/devices/layout.hpp"
#include "engine/stats/bracket.hpp"
#include "pricing/paths/recipes.hpp"
#include "pricing/program/execution.hpp"
#include "pricing/risk/revalue.hpp"
#include "rng/sobol.hpp"

namespace optmc {
enum class Isa;  // optmc/settings.hpp would slow each of the builds of stages.cpp
}  // namespace optmc

namespace optmc::cpu {

inline constexpr int tile_turns = 8;
inline constexpr int tile_size = tile_turns * group_paths;
inline constexpr int tile_slack = 32;  // stages may touch this many values past a tile's end

// One channel's running sums, lane by lane.
template <class Scalar>
struct alignas(64) LaneSums {
    std::array<Scalar, lanes> sums{};
    std::array<Scalar, lanes> squares{};
};

// A tile of normals to turn into paths. A group may be part-way through its steps at either end.
template <class Scalar>
struct PathTile {
    const Scalar* normals;
    int turns;
    int steps;
    int first_step;
    Scalar* unfinished;  // carries a group's sums from tile to tile
    Scalar* values;      // receives the finished groups' values, one tile per channel
};

struct Sifted {
    double min;
    double max;
    int candidates;
};

// What one tile's candidates add to a TailCounts.
struct TailTotals {
    double from_low;  // how many scores are >= the low end; the `over` counts use >
    double over_low;
    double from_high;
    double over_high;
    double sum;
    double squares;
};

// Where a group's terms go in a reverse pass.
struct Slot {
    std::uint64_t* sum;
    std::ptrdiff_t lane_stride;  // 0 if the lanes share one sum
    double scale;
};

template <class Scalar>
struct PrecisionStages {
    void (*normals)(const std::uint32_t* words, int turns, Scalar* normals);
    void (*sobol)(const SobolDimension* dimensions, int steps, std::uint64_t group, Scalar* normals,
                  int stride);
    void (*paths)(const Recipe& recipe, const PathTile<Scalar>& tile);  // for any but Programmed
    void (*program)(const Execution<Scalar>& execution);                // on one group
    // The risk stages. Each works on one group of scenarios, or on the group's first `count`.
    void (*moves)(const RiskView& view, const Scalar* normals, Scalar* moves);
    void (*risk_losses)(const RiskView& view, const Scalar* moves, Scalar* losses);
    void (*contract_losses)(const RiskView& view, std::uint32_t contract, const Scalar* moves,
                            int count, Scalar* losses);
    void (*moments)(const Scalar* values, int count, Scalar shift, LaneSums<Scalar>& sums);
    // Finds the extremes, and writes the scores that reach the threshold.
    Sifted (*sift)(const Scalar* payoffs, int count, Scalar side, Scalar threshold, double* scores);
};

// The table of stages for one instruction set. A `count` of words is a multiple of 128.
struct Stages {
    void (*philox)(std::uint64_t seed, std::uint64_t chunk, std::uint64_t first_word, int count,
                   std::uint32_t* words);
    // `state` is the last 624 untempered words, with room for a tile more.
    void (*twister)(std::uint32_t* state, int count, std::uint32_t* words);
    PrecisionStages<double> doubles;
    PrecisionStages<float> singles;
    // Counts and sums scores against a bracket. The sums hold only for ordinary scores (TailGrid).
    TailTotals (*tail)(double* scores, int count, const Bracket& bracket, const TailGrid& grid);
    // These two add a group's terms in a reverse pass, and return their excess (slots.hpp). The
    // first adds a b to one slot, or a alone if b is null. The second adds b to the nodes around a.
    std::uint64_t (*tally)(const double* a, const double* b, const Slot& slot);
    std::uint64_t (*scatter)(const double* a, const double* b, const Slot& first, int nodes);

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
