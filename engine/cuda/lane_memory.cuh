// A program's values in memory. Each has 16 bytes of every lane in turn and then, in double
// precision, their other 16. So a warp loads and stores whole sectors.
#pragma once

#include "engine/cuda/draws.cuh"

namespace optmc::cuda {

// One lane's view of them.
template <class Scalar>
struct LaneMemory {
    static constexpr int pieces = sizeof(Normals<Scalar>) / sizeof(uint4);
    using Pieces = std::array<uint4, pieces>;

    uint4* first;

    static __device__ LaneMemory in(void* values) { return {static_cast<uint4*>(values) + lane()}; }

    __device__ Normals<Scalar> load(std::ptrdiff_t value) const {
        Pieces found;
        for (int i = 0; i < pieces; ++i) found[i] = __ldca(first + (value * pieces + i) * lanes);
        return reinterpret<Normals<Scalar>>(found);
    }

    __device__ void store(std::ptrdiff_t value, const Normals<Scalar>& paths) const {
        const auto parts = reinterpret<Pieces>(paths);
        for (int i = 0; i < pieces; ++i) __stwb(first + (value * pieces + i) * lanes, parts[i]);
    }
};

// Where a value in double precision has one of its group's paths.
__device__ inline int slot_of(int path) {
    return path / (2 * lanes) * (2 * lanes) + path % lanes * 2 + path / lanes % 2;
}

}  // namespace optmc::cuda
