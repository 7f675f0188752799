// A part of stages.cpp: the stages that turn normals into channels, and that draw Sobol normals.
#pragma once

#include "engine/cpu/pack.hpp"
#include "engine/cpu/stages.hpp"
#include "pricing/program/interpreter.hpp"

namespace optmc::cpu {

template <class Real, std::size_t Channels>
OPTMC_KERNEL void store_channels(ScalarOf<Real>* values,
                                 const std::array<Real, Channels>& settled) {
#pragma GCC unroll 8
    for (std::size_t i = 0; i < Channels; ++i) store(values + i * tile_size, settled[i]);
}

// The recipe and the tile are passed by value, so the compiler knows that no store aliases them.
template <class Scalar, class Kind>
OPTMC_KERNEL void settle_sums(const Kind recipe, const PathTile<Scalar> tile) {
    using Real = Pack<Scalar>;
    if (tile.steps == 1) {
        for (int path = 0; path < tile.turns * group_paths; path += width_of<Real>) {
            store_channels(tile.values + path, recipe.settle(load<Real>(tile.normals + path)));
        }
        return;
    }
    OPTMC_EACH_LANE_TYPE
    for (int path = 0; path < group_paths; path += width_of<Real>) {
        Scalar* values = tile.values + path;
        Real sum = tile.first_step > 0 ? load<Real>(tile.unfinished + path) : Real{0};
        for (int turn = 0, step = tile.first_step; turn < tile.turns; ++turn) {
            sum = sum + load<Real>(tile.normals + turn * group_paths + path);
            if (++step < tile.steps) continue;
            store_channels(values, recipe.settle(sum));
            values += group_paths;
            sum = Real{0};
            step = 0;
        }
        store(tile.unfinished + path, sum);
    }
}

template <class Scalar>
static void path_payoffs(const Recipe& recipe, const PathTile<Scalar>& tile) {
    if (const auto* plain = std::get_if<European>(&recipe)) return settle_sums(*plain, tile);
    if (const auto* greeks = std::get_if<EuropeanGreeks>(&recipe))
        return settle_sums(*greeks, tile);
    settle_sums(ScenarioLoss{}, tile);
}

template <class Scalar>
static void path_program(const Execution<Scalar>& execution) {
    Interpreter<FormulaPack<Scalar>, Pack<Scalar, 2>, group_paths>(execution).run();
}

template <class Scalar>
OPTMC_KERNEL void draw_coordinate(const SobolDimension& dimension, std::uint64_t group,
                                  Scalar* normals) {
    using Doubles = FormulaPack<double>;
    constexpr int points = group_paths / sobol_scrambles;
    alignas(64) std::array<double, group_paths> drawn;  // NOLINT(*-member-init): written first
    OPTMC_EACH_LANE_TYPE
    for (int point = 0; point < points; ++point) {
        const std::uint32_t coordinate =
            dimension.coordinate(static_cast<std::uint32_t>(group * points + point));
        OPTMC_EACH_LANE_TYPE
        for (int lane = 0; lane < lanes; lane += width_of<Doubles>) {
            const auto keys = load<BitsOf<Doubles>>(&dimension.keys[lane]);
            store(&drawn[point * lanes + lane],
                  normal_quantile(sobol_uniform<Doubles>(coordinate, keys)));
        }
    }
    for (int path = 0; path < group_paths; ++path) normals[path] = static_cast<Scalar>(drawn[path]);
}

// Draws one motion of a group. A step's normals come `stride` values after those of the step
// before.
template <class Scalar>
static void sobol_normals(const SobolDimension* dimensions, int steps, std::uint64_t group,
                          Scalar* normals, int stride) {
    using Real = FormulaPack<Scalar>;
    // Below the stack lie the motion at the last step's end, and a row of zeros.
    alignas(64) std::array<Scalar, (2 + sobol_depth) * group_paths> rows;  // NOLINT(*-member-init)
    Scalar* const left = rows.data();
    for (int path = 0; path < 2 * group_paths; ++path) rows[path] = 0;
    for (const SobolDimension* dimension = dimensions; dimension < dimensions + steps;
         ++dimension) {
        Scalar* top = left + (2 + dimension->depth) * group_paths;
        draw_coordinate(*dimension, group, top);
        OPTMC_EACH_LANE_TYPE
        for (int path = 0; path < group_paths; path += width_of<Real>) {
            store(top + path,
                  dimension->bridge(load<Real>(left + path), load<Real>(top - group_paths + path),
                                    load<Real>(top + path)));
        }
        for (int step = 0; step < dimension->finished;
             ++step, top -= group_paths, normals += stride) {
            OPTMC_EACH_LANE_TYPE
            for (int path = 0; path < group_paths; path += width_of<Real>) {
                const Real right = load<Real>(top + path);
                store(normals + path,
                      (right - load<Real>(left + path)) * all<Real>(dimension->scales[step]));
                store(left + path, right);
            }
        }
    }
}

}  // namespace optmc::cpu
