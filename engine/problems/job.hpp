// A problem with the settings that it runs under, and their defaults filled in.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "engine/problems/problem.hpp"
#include "engine/stats/confidence_level.hpp"
#include "optmc/settings.hpp"

namespace optmc {

// How brackets are set. No result depends on this; tests change it to make brackets miss.
struct BracketPolicy {
    double margin = 7;  // in standard deviations of rank; doubled each time a bracket misses
    bool use_closed_form = true;
};

inline constexpr double reverse_cost = 3.5;  // of a path in a reverse pass, in priced paths

Estimation estimation_of(const Settings& settings, Arithmetic arithmetic);

// Throws InputError for a setting that serves only a price. `command` is "risk" or "stress".
void refuse_settings_of_prices(const Settings& settings, std::string_view command);

struct Job {
    Job(const Problem& what, const Settings& how);

    [[nodiscard]] std::size_t items() const { return problem.outline().items; }
    [[nodiscard]] bool is_sobol() const { return settings.generator == Generator::sobol; }
    [[nodiscard]] bool is_single() const { return settings.precision == Precision::float32; }
    [[nodiscard]] double epsilon() const { return is_single() ? 0x1p-23 : 0x1p-52; }
    [[nodiscard]] bool includes(Correction correction) const {
        return optmc::includes(problem.outline().arithmetic, correction);
    }

    // The tails' error estimates assume independent paths, and are left out if this is false.
    [[nodiscard]] bool paths_are_independent() const;

    // Each level's ranks among all of an item's paths.
    [[nodiscard]] std::vector<QuantileRanks> final_ranks() const;

    [[nodiscard]] Layout layout(const Shape& shape) const;

    // The rough cost of one path of each of `count` items, where a lone one-step path costs 1.
    [[nodiscard]] double path_cost(const Shape& shape, std::uint64_t count) const;

    // In the same unit, for one item's policy of early exercise.
    [[nodiscard]] double training_cost(const Shape& shape) const;

    const Problem& problem;
    const Settings& settings;
    std::uint64_t paths;  // for each item; under a target error, the cap
    std::vector<ConfidenceLevel> levels;
    BracketPolicy policy{};
    double seconds_to_prepare = 0;  // these count towards the time limit
};

}  // namespace optmc
