// What a regression works on: the paths as a training program left them, and the room for the work.
#pragma once

#include "pricing/exercise/fit.hpp"

namespace optmc {

struct Regression {
    static constexpr int group = 128;
    static constexpr int stride = group + 1;  // of a scratch row; odd for a GPU's memory banks
    static constexpr int strands =
        4;  // a long sum is split into so many, which can run side by side

    Basis basis;
    int decisions = 0;
    int groups = 0;
    int memory = 0;          // the program's values for each path
    bool has_floors = true;  // false if the other party too may end the trade
    const double* sides = nullptr;
    const double* kept = nullptr;

    double* fit = nullptr;       // DecisionFit's
    double* gains = nullptr;     // what each path has won by the policy
    double* outcomes = nullptr;  // each path's, less its hedges' gains
    double* sums = nullptr;      // each group's right-hand sides, for two decisions
    double* factors = nullptr;

    [[nodiscard]] OPTMC_KERNEL std::size_t paths() const { return std::size_t{group} * groups; }
    [[nodiscard]] OPTMC_KERNEL std::size_t fit_size() const {
        return DecisionFit<double>::size(basis) * decisions;
    }
    [[nodiscard]] OPTMC_KERNEL int sides_size() const {
        return path_kinds * (basis.column_count + 1);
    }
    [[nodiscard]] OPTMC_KERNEL int factor_size() const {
        return (basis.column_count + 2) * basis.column_count;
    }
    [[nodiscard]] OPTMC_KERNEL int table_size() const {
        return (basis.atoms() + basis.column_count + 3) * stride;
    }
    [[nodiscard]] OPTMC_KERNEL int scratch_size() const {
        return table_size() + (strands + 2) * sides_size() + path_kinds * factor_size();
    }

    // One value of each of a group's paths.
    [[nodiscard]] OPTMC_KERNEL const double* kept_row(int decision, int g, int which) const {
        return kept + (std::size_t{1} * g * memory + decision * basis.kept() + which) * group;
    }
    [[nodiscard]] OPTMC_KERNEL DecisionFit<double> fit_of(int decision) const {
        return {fit, basis, decision};
    }
    [[nodiscard]] OPTMC_KERNEL double* factor_of(int decision, int kind) const {
        return factors + std::size_t{1} * factor_size() * (path_kinds * decision + kind);
    }

    // The results, which are the fit, the gains and the outcomes, come first in the room.
    [[nodiscard]] std::size_t results_size() const { return fit_size() + 2 * paths(); }
    [[nodiscard]] std::size_t sums_size() const { return std::size_t{2} * groups * sides_size(); }
    [[nodiscard]] std::size_t room_size() const {
        return results_size() + sums_size() +
               std::size_t{1} * factor_size() * path_kinds * decisions;
    }
    void use_room(double* room) {
        fit = room;
        gains = fit + fit_size();
        outcomes = gains + paths();
        sums = outcomes + paths();
        factors = sums + sums_size();
    }
};

}  // namespace optmc
