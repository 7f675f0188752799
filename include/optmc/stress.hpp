// A book revalued today under shocks to its market: what Engine::stress takes and returns.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "optmc/risk.hpp"

namespace optmc {

inline constexpr std::size_t max_stress_scenarios = 10'000;

struct Shock {
    // If empty, it is for each underlying of the book's positions that has no shock of its own.
    std::string underlying{};
    double spot = 0;  // relative: -0.2 takes a spot of 100 to 80
    double vol = 0;   // added to every vol
    double rate = 0;  // added to the rate or the curve of each position on the underlying
};

struct StressScenario {
    std::string name{};
    std::vector<Shock> shocks{};
};

struct StressRequest {
    std::vector<StressScenario> scenarios{};
    MarketData market{};                  // of the entries that are trades
    std::vector<std::uint32_t> groups{};  // each entry's, from 0, if each is to have totals
};

// Its error is that of simulation, and 0 if every position has a formula.
struct StressFigure {
    double value = 0;
    double std_error = 0;
};

// A loss is the value today less that under the shocks.
struct StressLoss {
    StressFigure loss{};
    std::vector<double> position_losses{};  // in the book's order
    std::vector<StressFigure> group_losses{};
};

struct StressResult {
    StressFigure value{};
    std::vector<double> position_values{};    // in the book's order
    std::vector<Revaluation> revaluations{};  // likewise; none is a table
    std::vector<StressLoss> scenarios{};      // in the request's order
    std::uint64_t paths = 0;                  // behind each simulated value; 0 if there is none
    std::vector<std::string> warnings{};
    std::vector<Diagnostic> diagnostics{};  // the warnings as data, in the same order
    RunInfo run{};
};

}  // namespace optmc
