// A part of stages.cpp: the stages that turn normals into channels, and that draw Sobol normals.
#pragma once

#include "engine/cpu/pack.hpp"
#include "engine/cpu/stages.hpp"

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
    visit_inline(recipe, [&]<class Kind>(const Kind& kind) OPTMC_LAMBDA {
        if constexpr (!std::is_same_v<Kind, Walked>) settle_sums(kind, tile);
    });
}

// Reads the normals of one step, which take one turn each.
template <Lanes Real>
struct StepNormals {
    const ScalarOf<Real>* model;
    const ScalarOf<Real>* payoff;  // equals `model` if the payoff draws no normals

    [[nodiscard]] OPTMC_KERNEL Real for_model(int normal, int pack) const {
        return load<Real>(model + normal * group_paths + pack * width_of<Real>);
    }
    [[nodiscard]] OPTMC_KERNEL Real for_payoff(int normal, int pack) const {
        return load<Real>(payoff + normal * group_paths + pack * width_of<Real>);
    }
};

template <Lanes Real, int Packs>
static void path_settlement(const Walked& recipe, const Walk* walks,
                            const WalkState<Real, Packs>* states, ScalarOf<Real>* values) {
    std::array<std::array<Real, Packs>, Walked::most_walks> payoffs;  // NOLINT(*-member-init)
    std::array<Real, Packs> controls{};
    for (int bump = 0; bump < recipe.walks(); ++bump)
        payoffs[bump] = walks[bump].payoffs(states[bump]);
    if (walks->controlled) controls = walks->controls(*states);
    OPTMC_EACH_LANE_TYPE
    for (int pack = 0; pack < Packs; ++pack) {
        recipe.each_channel([&](int bump) OPTMC_LAMBDA { return payoffs[bump][pack]; },
                            controls[pack],
                            [&](int channel, const Real& value) OPTMC_LAMBDA {
                                store(values + channel * tile_size + pack * width_of<Real>, value);
                            });
    }
}

// All the paths of a group take each step together, and their state stays in the L1 cache.
template <class Scalar>
static void path_walks(const Walked& recipe, const Walk* walks, const PathTile<Scalar>& tile) {
    using Real = FormulaPack<Scalar>;
    using State = WalkState<Real, group_paths / width_of<Real>>;
    static_assert(sizeof(State) == walk_state_scalars * sizeof(Scalar));
    auto* states = reinterpret_cast<State*>(tile.unfinished);
    const int normals = walks->model_normals + walks->payoff_normals;
    const int to_payoff = walks->payoff_normals > 0 ? walks->model_normals * group_paths : 0;
    Scalar* values = tile.values;
    for (int turn = 0, step = tile.first_step; turn < tile.turns; turn += normals) {
        const Scalar* first = tile.normals + turn * group_paths;
        for (int bump = 0; bump < recipe.walks(); ++bump) {
            if (step == 0) walks[bump].start(states[bump]);
            walks[bump].advance(states[bump], StepNormals<Real>{first, first + to_payoff}, step);
        }
        if (++step < tile.steps) continue;
        path_settlement(recipe, walks, states, values);
        values += group_paths;
        step = 0;
    }
}

template <class Scalar>
static void sobol_normals(const SobolDimension* dimensions, int count, int motions,
                          std::uint64_t group, Scalar* normals) {
    using Doubles = FormulaPack<double>;
    using Real = FormulaPack<Scalar>;
    constexpr int points = group_paths / sobol_scrambles;
    for (const SobolDimension* dimension = dimensions; dimension < dimensions + count;
         ++dimension) {
        alignas(64) std::array<double, group_paths> drawn;  // NOLINT(*-member-init): written first
        OPTMC_EACH_LANE_TYPE
        for (int point = 0; point < points; ++point) {
            const std::uint32_t coordinate =
                dimension->coordinate(static_cast<std::uint32_t>(group * points + point));
            OPTMC_EACH_LANE_TYPE
            for (int lane = 0; lane < lanes; lane += width_of<Doubles>) {
                const auto keys = load<BitsOf<Doubles>>(&dimension->keys[lane]);
                store(&drawn[point * lanes + lane],
                      normal_quantile(sobol_uniform<Doubles>(coordinate, keys)));
            }
        }
        Scalar* own = normals + dimension->place * group_paths;
        for (int path = 0; path < group_paths; ++path) own[path] = static_cast<Scalar>(drawn[path]);
        OPTMC_EACH_LANE_TYPE
        for (int path = 0; path < group_paths; path += width_of<Real>) {
            const auto at = [&](int place) OPTMC_LAMBDA {
                return place == SobolDimension::origin
                           ? Real{0}
                           : load<Real>(normals + place * group_paths + path);
            };
            store(own + path, dimension->bridge(at(dimension->left), at(dimension->right),
                                                load<Real>(own + path)));
        }
    }
    const int back = motions * group_paths;
    for (int i = count * group_paths - width_of<Real>; i >= back; i -= width_of<Real>) {
        store(normals + i, load<Real>(normals + i) - load<Real>(normals + i - back));
    }
}

}  // namespace optmc::cpu
