// A policy of early exercise, and its training.
#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <vector>

#include "pricing/exercise/regression.hpp"
#include "pricing/program/program.hpp"

namespace optmc {

// The most memory that training takes, in bytes.
inline constexpr std::uint64_t most_training_memory = std::uint64_t{2} << 30;

// One offer on one date.
struct Decision {
    double time = 0;
    double side = 1;  // as in Offer
    int draws = 0;    // the normals that a path has drawn by then
};

struct Mean {
    double value = 0;
    double error = std::numeric_limits<double>::infinity();
};

struct Policy {
    Basis basis;
    std::vector<Decision> decisions;
    std::vector<double> fit{};  // DecisionFit's. With only zeros, no offer is ever taken
    std::uint64_t paths = 0;    // that it was fitted on
    Mean value{};  // its outcome on those, unless it was dropped for one that always waits

    [[nodiscard]] DecisionFit<const double> of(int decision) const {
        return {fit.data(), basis, decision};
    }

    // What taking today's offer gains over waiting, or 0 if there is none.
    [[nodiscard]] double gain_today() const;
    [[nodiscard]] bool ends_today() const { return gain_today() > 0; }
};

// A program that keeps what a Regression needs at the start of its memory.
struct TrainingProgram {
    PathProgram path;
    int draws = 0;  // of a path
};

struct Training {
    std::optional<std::uint64_t> paths{};
    // Walks the regression's groups of paths and runs it, filling in its pointers. Returns its
    // results. If this is empty, the policy stays blank.
    std::function<std::vector<double>(const TrainingProgram& program, const Regression& job)> run{};
};

// Unless a job says otherwise. A trade far out of the money may take up to 16 times as many.
std::uint64_t usual_training_paths(int columns);

// How many of the basis's columns its training has enough paths for. More would fit their noise.
int columns_for(const Basis& basis, int decisions, const Training& training);

// Fills in the policy's fit. Throws InputError if not even the fewest paths fit the memory.
void train(Policy& policy, const TrainingProgram& program, const Training& training);

}  // namespace optmc
