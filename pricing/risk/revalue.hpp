// The risk formulas that every backend shares: from normals to moves and losses.
#pragma once

#include <array>
#include <cstdint>

#include "pricing/market/band.hpp"
#include "pricing/risk/leg.hpp"
#include "pricing/risk/proxy.hpp"
#include "pricing/risk/value_table.hpp"

namespace optmc {

// One band's rows of the Cholesky factor, scaled to moves. Rows past the last underlying are 0.
struct Band {
    std::array<double, band_size> drifts;
    std::uint32_t first_weight;    // an index in `weights`, which has band_size for each normal
    std::uint32_t normals;         // how many normals the band uses; later ones have no weight
    std::uint32_t first_step = 0;  // its steps in `bridge`
    std::uint32_t steps = 0;
};

// One step of a band's Brownian bridge, which goes back from the horizon through the expiries that
// lie before it. The earlier move is shrink * the later one + spread * a new draw of a move's
// noise.
struct BridgeStep {
    double shrink;
    double spread;
    std::uint32_t first_normal;
    std::array<int, band_size> rows;  // where each underlying's move goes; -1 if no option needs it
};

// A view of a RiskPlan's arrays, in the memory of the host or of a GPU. A scenario's moves are in
// rows: one for each factor, to the horizon, and then those of Moves::later_rows.
struct RiskView {
    const Leg* legs;                 // grouped by row
    const std::uint32_t* contracts;  // each contract's first leg, and then leg_count
    const Band* bands;
    const double* weights;
    const BridgeStep* bridge;
    const double* history;  // a replayed history's moves, `scenarios` per row; or null
    std::uint64_t scenarios;
    std::uint32_t leg_count;
    std::uint32_t contract_count;
    int underlyings;
    int rows;
    int band_count;  // 0 when replaying a history
    int slices;      // the legs are summed in this many runs, whose totals are then added in order
    const double* tables;
    // Whether every leg is a formula of its spot alone. Such a book has shorter loops.
    bool is_plain;

    // Returns a draw of one band's moves to the horizon. normal(j) gives the scenarios' normal j.
    template <Lanes Real, class Normal>
    [[nodiscard]] OPTMC_KERNEL std::array<Real, band_size> draw(const Band& band, Normal normal,
                                                                std::uint32_t first_normal) const {
        std::array<Real, band_size> moved;
        for (int i = 0; i < band_size; ++i) moved[i] = all<Real>(band.drifts[i]);
        add_weighted(moved, weights + band.first_weight, band.normals,
                     [&](std::uint32_t j) OPTMC_LAMBDA { return normal(first_normal + j); });
        return moved;
    }

    // Calls put(row, move) for each row of one band's underlyings.
    template <Lanes Real, class Normal, class Put>
    OPTMC_KERNEL void move_band(int band_number, Normal normal, Put put) const {
        const Band& band = bands[band_number];
        std::array<Real, band_size> moved = draw<Real>(band, normal, 0);
        for (int i = 0; i < band_size; ++i) {
            const int row = band_number * band_size + i;
            if (row < underlyings) put(row, moved[i]);
        }
        for (std::uint32_t k = 0; k < band.steps; ++k) {
            const BridgeStep& step = bridge[band.first_step + k];
            const std::array<Real, band_size> fresh = draw<Real>(band, normal, step.first_normal);
            for (int i = 0; i < band_size; ++i) {
                const Real noise = fresh[i] - all<Real>(band.drifts[i]);
                moved[i] = fma(all<Real>(step.spread), noise, all<Real>(step.shrink) * moved[i]);
                if (step.rows[i] >= 0) put(step.rows[i], moved[i]);
            }
        }
    }

    // Returns a historical move, or 0 past the last scenario.
    [[nodiscard]] OPTMC_KERNEL double past_move(int row, std::uint64_t scenario) const {
        return scenario < scenarios ? history[row * scenarios + scenario] : 0;
    }

    // Returns the first leg of a slice.
    [[nodiscard]] OPTMC_KERNEL std::uint32_t slice_start(std::uint64_t slice) const {
        return static_cast<std::uint32_t>(leg_count * slice / slices);
    }

    // Returns the loss of some legs of any book: on the quantities held, or else on 1 of each.
    template <Lanes Real, class MoveOf>
    [[nodiscard]] OPTMC_KERNEL Real legs_loss(std::uint32_t first, std::uint32_t last, bool as_held,
                                              MoveOf move_of) const {
        const Leg* leg = legs + first;
        const Leg* const end = legs + last;
        Real loss{0};
        while (leg < end) {
            const Leg& run = *leg;
            const Real move = move_of(run.row);
            const Real growth = exp2(move);
            const Real vol_move = run.vol_row < 0 ? Real{0} : move_of(run.vol_row);
            const Real ratio = exp2(vol_move);
            const Real per_ratio = Real{1} / ratio;
            const Real exchange =
                run.pair_row < 0 ? Real{1} : exp2(move_of(run.pair_row) * all<Real>(run.pair_sign));
            const auto add = [&](const Real& value) OPTMC_LAMBDA {
                loss = fma(all<Real>(as_held ? leg->size : 1),
                           fma(-exchange, value, all<Real>(leg->today)), loss);
                ++leg;
            };
            while (leg < end && leg->has_rows_of(run)) {
#ifdef __CUDA_ARCH__
                // A loop that tests nothing lets a GPU overlap its turns.
                if (const int count = min(leg->simple_run, static_cast<int>(end - leg));
                    count > 0) {
                    const Real half_ratio = ratio * Real{0.5};
#pragma unroll 2
                    for (int i = 0; i < count; ++i)
                        add(leg->simple_value(move, growth, half_ratio, per_ratio));
                    continue;
                }
#endif
                add(leg->kind < Leg::listed ? leg->value(move, growth, ratio, per_ratio)
                                            : stored_value(*leg, move, growth, vol_move, move_of));
            }
        }
        return loss;
    }

    template <Lanes Real, class MoveOf>
    [[nodiscard]] OPTMC_KERNEL Real stored_value(const Leg& leg, const Real& move,
                                                 const Real& growth, const Real& vol_move,
                                                 MoveOf move_of) const {
        const double* const numbers = tables + leg.first;
        if (leg.kind == Leg::listed) return move;
        if (leg.kind == Leg::proxy) return Proxy{numbers}.at<Real>(move_of);
        if (leg.kind == Leg::table) return ValueTable{numbers}.at_each(growth, vol_move);
        const ValueTable touched{numbers + static_cast<int>(numbers[BarrierTables::touched])};
        return select(BarrierTables{numbers}.is_touched(move, move_of),
                      touched.at_each(growth, vol_move),
                      ValueTable{numbers + BarrierTables::head_size}.at_each(growth, vol_move));
    }

    // Returns the loss of one slice of a plain book's legs. move_of(r) gives the moves in row r.
    template <Lanes Real, class MoveOf>
    [[nodiscard]] OPTMC_KERNEL Real slice_loss(std::uint64_t slice, MoveOf move_of) const {
        const Leg* leg = legs + slice_start(slice);
        const Leg* const end = legs + slice_start(slice + 1);
        Real loss{0};
        while (leg < end) {
            const int row = leg->row;
            const Real move = move_of(row);
            const Real growth = exp2(move);
            for (; leg < end && leg->row == row; ++leg) {
                const Real change = all<Real>(leg->today) - leg->value(move, growth);
                loss = fma(all<Real>(leg->size), change, loss);
            }
        }
        return loss;
    }

    // Returns the loss on a quantity of 1 of a plain book's contract, in the contract's own unit.
    template <Lanes Real, class MoveOf>
    [[nodiscard]] OPTMC_KERNEL Real contract_loss(std::uint32_t contract, MoveOf move_of) const {
        const Real move = move_of(legs[contracts[contract]].row);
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
