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

template <class Scalar>
static void risk_losses(const RiskView& view, const Scalar* moves, Scalar* losses) {
    using Real = FormulaPack<Scalar>;
    for (int slice = 0; slice < view.slices; ++slice) {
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
    OPTMC_EACH_LANE_TYPE
    for (int path = 0; path < count; path += width_of<Real>) {
        store(losses + path, view.contract_loss<Real>(contract, Rows<Real>{moves + path}));
    }
}

}  // namespace optmc::cpu
