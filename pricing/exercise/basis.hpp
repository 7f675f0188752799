// The functions of a path's state on which the value of waiting is regressed.
//
// Each column is a product of three atoms. An atom is 1; a feature, scaled to the range from -1 to
// 1; a hinge, which is a feature's excess over a knot; or a hedge's gain up to the next decision.
// A gain has the mean 0 whatever the state, so its columns take noise out of the fit and no more.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "rng/lanes/lanes.hpp"

namespace optmc {

struct Basis {
    static constexpr int most_primaries = 5;
    static constexpr int most_features = 24;
    static constexpr int most_hedges = 3;
    static constexpr int most_hinges = 27;
    static constexpr int most_columns = 128;

    struct Hinge {
        int feature = 0;
        double knot = 0;
    };
    using Column = std::array<std::uint8_t, 3>;  // a gain comes first, and the atom 1 last

    int features = 0;
    int primaries = 0;  // the first features. They have splines and products; the rest are linear
    int hedges = 0;
    int hinge_count = 0;
    int column_count = 0;
    int hedging_columns = 0;  // the first ones, which serve the paths that would not end anyway
    std::array<Hinge, most_hinges> hinges{};
    std::array<Column, most_columns> columns{};  // the more useful first

    // The atom 0 is the number 1.
    [[nodiscard]] static OPTMC_KERNEL int feature_atom(int feature) { return 1 + feature; }
    [[nodiscard]] OPTMC_KERNEL int gain_atom(int hedge) const { return 1 + features + hedge; }
    [[nodiscard]] OPTMC_KERNEL int hinge_atom(int hinge) const { return gain_atom(hedges) + hinge; }
    [[nodiscard]] OPTMC_KERNEL int atoms() const { return hinge_atom(hinge_count); }

    [[nodiscard]] OPTMC_KERNEL bool is_hedge(int column) const {
        return columns[column][0] >= gain_atom(0) && columns[column][0] < hinge_atom(0);
    }

    // What training keeps of each path at each decision: the offer, the payments so far, the
    // features, and each hedge's gain since the decision before.
    enum Kept { offer, paid, first_feature };
    [[nodiscard]] OPTMC_KERNEL int first_gain() const { return first_feature + features; }
    [[nodiscard]] OPTMC_KERNEL int kept() const { return first_gain() + hedges; }
};

// `hedged` has each hedge's own primary, which is the price of what it holds.
Basis basis_of(int features, int primaries, std::span<const int> hedged,
               int most_columns = Basis::most_columns);

}  // namespace optmc
