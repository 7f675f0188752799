// A part of stages.cpp: the stages that revalue a risk plan in one group of scenarios.
#pragma once

#include "engine/cpu/pack.hpp"
#include "engine/cpu/stages.hpp"

namespace optmc::cpu {

// Loads one row (a normal, or an underlying's move) for a vector of scenarios.
template <Lanes Real>
struct Rows {
    const ScalarOf<Real>* first;

    OPTMC_KERNEL Real operator()(std::int64_t row) const {
        return load<Real>(first + row * group_paths);
    }
};

template <class Scalar>
static void risk_moves(const RiskView& view, const Scalar* normals, Scalar* moves) {
    using Real = Pack<Scalar, 1>;
    for (int band = 0; band < view.band_count; ++band) {
        OPTMC_EACH_LANE_TYPE
        for (int path = 0; path < group_paths; path += width_of<Real>) {
            view.move_band<Real>(band, Rows<Real>{normals + path},
                                 [&](std::int64_t row, const Real& move) OPTMC_LAMBDA {
                                     store(moves + row * group_paths + path, move);
                                 });
        }
    }
}

// Adds RiskView::legs_loss to the first `count` losses. Both of its callers share one copy.
template <class Scalar>
[[gnu::noinline]] static void add_legs_losses(const RiskView& view, Pair<std::uint32_t> legs,
                                              bool as_held, const Scalar* moves, int count,
                                              Scalar* losses) {
    using Real = Pack<Scalar, 1>;
    OPTMC_EACH_LANE_TYPE
    for (int path = 0; path < count; path += width_of<Real>) {
        store(losses + path,
              load<Real>(losses + path) +
                  view.legs_loss<Real>(legs.first, legs.second, as_held, Rows<Real>{moves + path}));
    }
}

template <class Scalar>
static void risk_losses(const RiskView& view, const Scalar* moves, Scalar* losses) {
    using Real = FormulaPack<Scalar>;
    if (!view.is_plain) memset(losses, 0, group_paths * sizeof(Scalar));
    for (int slice = 0; slice < view.slices; ++slice) {
        if (!view.is_plain) {
            add_legs_losses(view, {view.slice_start(slice), view.slice_start(slice + 1)}, true,
                            moves, group_paths, losses);
            continue;
        }
        OPTMC_EACH_LANE_TYPE
        for (int path = 0; path < group_paths; path += width_of<Real>) {
            const Real so_far = slice == 0 ? Real{0} : load<Real>(losses + path);
            store(losses + path, so_far + view.slice_loss<Real>(slice, Rows<Real>{moves + path}));
        }
    }
}

template <class Scalar>
static void risk_contract_losses(const RiskView& view, std::uint32_t contract, const Scalar* moves,
                                 int count, Scalar* losses) {
    using Real = FormulaPack<Scalar>;
    if (!view.is_plain) {
        memset(losses, 0, group_paths * sizeof(Scalar));
        return add_legs_losses(view, {view.contracts[contract], view.contracts[contract + 1]},
                               false, moves, count, losses);
    }
    OPTMC_EACH_LANE_TYPE
    for (int path = 0; path < count; path += width_of<Real>) {
        store(losses + path, view.contract_loss<Real>(contract, Rows<Real>{moves + path}));
    }
}

}  // namespace optmc::cpu
