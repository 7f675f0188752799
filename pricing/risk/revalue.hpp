// The formulas of a book's stages, which every backend shares: normals, moves, losses, shares.
#pragma once

#include <array>
#include <cstdint>

#include "optmc/settings.hpp"
#include "pricing/risk/leg.hpp"

namespace optmc {

// Underlyings are moved in bands of this many, which read each normal once.
inline constexpr int band_size = 8;

// Rows of the correlations' factor, scaled to moves. Those past the last underlying are 0.
struct Band {
    std::array<double, band_size> drifts;
    std::uint32_t first_weight;  // normal by normal, band_size each
    std::uint32_t normals;       // the later ones have no weight here
};

// A RiskPlan, in the memory of the host or of a GPU.
struct RiskView {
    const Leg* legs;                 // underlying by underlying
    const std::uint32_t* contracts;  // where each one's legs begin, and then their end
    const Band* bands;
    const double* weights;
    const double* history;  // if replayed, the moves: underlying by underlying, `scenarios` each
    std::uint64_t scenarios;
    std::uint32_t leg_count;
    std::uint32_t contract_count;
    int underlyings;
    int band_count;
    int slices;  // runs of legs whose losses are summed apart, and then in order

    [[nodiscard]] OPTMC_KERNEL int moves() const { return band_count * band_size; }

    // normal(j) is the scenarios' normal j.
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

    // 0 past the last scenario or underlying.
    [[nodiscard]] OPTMC_KERNEL double past_move(int underlying, std::uint64_t scenario) const {
        const bool exists = underlying < underlyings && scenario < scenarios;
        return exists ? history[underlying * scenarios + scenario] : 0;
    }

    // move_of(u) is the scenarios' move of underlying u.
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

    // Of one of a contract, in its own unit.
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

// A contract's losses are added in whole steps of this size, so that their order cannot matter.
inline constexpr double share_step = 0x1p-42;
inline constexpr std::uint64_t most_scenarios_shared = 1 << 18;  // at once: a sum fits 64 bits

OPTMC_KERNEL std::int64_t in_share_steps(double loss) {
    constexpr double rounder = 0x1.8p52 * share_step;
    return reinterpret<std::int64_t>(loss + rounder) - reinterpret<std::int64_t>(rounder);
}

// The loss quantiles, which cut the tails into zones: at the first, above it, at the second...
struct Cuts {
    static constexpr int most_zones = 2 * max_confidence_levels;

    std::array<double, max_confidence_levels> losses{};  // rising
    int count = 0;

    [[nodiscard]] OPTMC_KERNEL int zones() const { return 2 * count; }

    // -1 below them all.
    [[nodiscard]] OPTMC_KERNEL int zone_of(double loss) const {
        int zone = -1;
        for (int i = 0; i < count; ++i)
            zone += (loss >= losses[i] ? 1 : 0) + (loss > losses[i] ? 1 : 0);
        return zone;
    }
};

}  // namespace optmc
