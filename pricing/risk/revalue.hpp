// The risk formulas that every backend shares: from normals to moves and losses.
#pragma once

#include <array>
#include <cstdint>

#include "pricing/risk/leg.hpp"

namespace optmc {

// Underlyings are moved in bands of this many, so that a band loads each normal only once.
inline constexpr int band_size = 8;

// One band's rows of the Cholesky factor, scaled to moves. Rows past the last underlying are 0.
struct Band {
    std::array<double, band_size> drifts;
    std::uint32_t first_weight;  // an index in `weights`, which has band_size for each normal
    std::uint32_t normals;       // how many normals the band uses; later ones have no weight
};

// A view of a RiskPlan's arrays, in the memory of the host or of a GPU.
struct RiskView {
    const Leg* legs;                 // grouped by underlying
    const std::uint32_t* contracts;  // each contract's first leg, and then leg_count
    const Band* bands;
    const double* weights;
    const double* history;  // a replayed history's moves, `scenarios` per underlying; or null
    std::uint64_t scenarios;
    std::uint32_t leg_count;
    std::uint32_t contract_count;
    int underlyings;
    int band_count;
    int slices;  // the legs are summed in this many runs, whose totals are then added in order

    [[nodiscard]] OPTMC_KERNEL int moves() const { return band_count * band_size; }

    // Returns one band's moves. normal(j) gives the scenarios' normal j.
    template <Lanes Real, class Normal>
    [[nodiscard]] OPTMC_KERNEL std::array<Real, band_size> moves_of(int band_number,
                                                                    Normal normal) const {
        const Band& band = bands[band_number];
        std::array<Real, band_size> moved;
        for (int i = 0; i < band_size; ++i) moved[i] = all<Real>(band.drifts[i]);
        const double* weight = weights + band.first_weight;
        for (std::uint32_t j = 0; j < band.normals; ++j, weight += band_size) {
            const Real z = normal(j);
            for (int i = 0; i < band_size; ++i) moved[i] = fma(all<Real>(weight[i]), z, moved[i]);
        }
        return moved;
    }

    // Returns a historical move, or 0 past the last scenario or underlying.
    [[nodiscard]] OPTMC_KERNEL double past_move(int underlying, std::uint64_t scenario) const {
        const bool exists = underlying < underlyings && scenario < scenarios;
        return exists ? history[underlying * scenarios + scenario] : 0;
    }

    // Returns the loss of one slice of the legs. move_of(u) gives the moves of underlying u.
    template <Lanes Real, class MoveOf>
    [[nodiscard]] OPTMC_KERNEL Real slice_loss(std::uint64_t slice, MoveOf move_of) const {
        const Leg* leg = legs + leg_count * slice / slices;
        const Leg* const end = legs + leg_count * (slice + 1) / slices;
        Real loss{0};
        while (leg < end) {
            const int underlying = leg->underlying;
            const Real move = move_of(underlying);
            const Real growth = exp2(move);
            for (; leg < end && leg->underlying == underlying; ++leg) {
                const Real change = all<Real>(leg->today) - leg->value(move, growth);
                loss = fma(all<Real>(leg->size), change, loss);
            }
        }
        return loss;
    }

    // Returns the loss on a quantity of 1 of a contract, in the contract's own unit.
    template <Lanes Real, class MoveOf>
    [[nodiscard]] OPTMC_KERNEL Real contract_loss(std::uint32_t contract, MoveOf move_of) const {
        const Real move = move_of(legs[contracts[contract]].underlying);
        const Real growth = exp2(move);
        Real loss{0};
        for (const Leg* leg = legs + contracts[contract]; leg < legs + contracts[contract + 1];
             ++leg) {
            loss = loss + (all<Real>(leg->today) - leg->value(move, growth));
        }
        return loss;
    }
};

}  // namespace optmc
