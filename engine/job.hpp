// A valid request, with its defaults filled in.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "engine/stats/level.hpp"
#include "optmc/position.hpp"
#include "optmc/settings.hpp"

namespace optmc {

// How brackets are set. No result depends on this; tests change it to make brackets miss.
struct BracketPolicy {
    double margin = 7;  // in standard deviations of rank; doubled at each replay
    bool use_closed_form = true;
};

struct Job {
    Job(std::span<const Position> all_positions, const Settings& all_settings)
        : positions(all_positions),
          settings(all_settings),
          paths(settings.paths.value_or(settings.target_error ? max_paths : default_paths)),
          levels(settings.confidence.begin(), settings.confidence.end()) {}

    std::span<const Position> positions;
    const Settings& settings;
    std::uint64_t paths;  // of each position; the cap, under a target error
    std::vector<Level> levels;
    BracketPolicy policy{};
};

}  // namespace optmc
