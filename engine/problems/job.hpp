// A valid request, with its defaults filled in.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "engine/devices/layout.hpp"
#include "engine/stats/confidence_level.hpp"
#include "optmc/position.hpp"
#include "optmc/settings.hpp"
#include "pricing/position/prepare.hpp"
#include "pricing/risk/plan.hpp"

namespace optmc {

// How brackets are set. No result depends on this; tests change it to make brackets miss.
struct BracketPolicy {
    double margin = 7;  // in standard deviations of rank; doubled at each replay
    bool use_closed_form = true;
};

struct Job {
    Job(std::span<const Position> all_positions, const Settings& all_settings);

    // The book stands as one position, written for nothing, whose payoff is the book's loss.
    Job(const RiskPlan& plan, const RiskRequest& asked, const Settings& all_settings);

    [[nodiscard]] Estimation estimation() const {
        return {.greeks = settings.greeks,
                .antithetic = settings.antithetic,
                .control_variate = settings.control_variate};
    }

    [[nodiscard]] bool is_sobol() const { return settings.generator == Generator::sobol; }

    // Whether the tails' errors hold, which take the paths to be independent.
    [[nodiscard]] bool paths_are_independent() const;

    // Of position i.
    [[nodiscard]] bool is_certain(std::size_t i) const;
    [[nodiscard]] Shape shape(std::size_t i) const;
    [[nodiscard]] Prepared prepare(std::size_t i) const;

    [[nodiscard]] Layout layout(const Shape& shape) const;

    // The rough cost of a path of each of `count` positions, where a one-step path alone costs 1.
    [[nodiscard]] double path_cost(const Shape& shape, std::uint64_t count) const;

    std::span<const Position> positions;
    const Settings& settings;
    std::uint64_t paths;  // of each position; the cap, under a target error
    std::vector<ConfidenceLevel> levels;
    const RiskPlan* book = nullptr;
    const RiskRequest* request = nullptr;  // with a book
    BracketPolicy policy{};
};

}  // namespace optmc
