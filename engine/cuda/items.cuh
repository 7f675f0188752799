// The loop that the simulating kernels share. A warp takes one work item (one chunk of one
// position) from its draws to its statistics, and stores no path.
#pragma once

#include <algorithm>

#include "engine/cuda/kernels.hpp"
#include "engine/cuda/warp_tally.cuh"

namespace optmc::cuda {

template <class Scalar, class Draws>
struct alignas(16) WarpShared {
    typename Draws::Shared draws;
    typename WarpTally<Scalar>::Shared tally;
};

// One lane's running sums of each channel's deviation from its shift.
template <class Scalar, int Channels>
struct LaneSums {
    std::array<Scalar, Channels> shifts;
    std::array<Scalar, Channels> sums;
    std::array<Scalar, Channels> squares;

    __device__ explicit LaneSums(const Subject& subject) {
        for (int i = 0; i < Channels; ++i) {
            shifts[i] = static_cast<Scalar>(subject.shifts[i]);
            sums[i] = squares[i] = 0;
        }
    }

    __device__ void add(int channel, Scalar value) {
        const Scalar deviation = value - shifts[channel];
        sums[channel] += deviation;
        squares[channel] = fma(deviation, deviation, squares[channel]);
    }

    __device__ void pass_to(WarpTally<Scalar>& tally) const {
        for (int i = 0; i < Channels; ++i) tally.add_channel(i, sums[i], squares[i]);
    }
};

// The shuffle shows the compiler that a warp's lanes all take the same branches on it.
__device__ __forceinline__ unsigned warp_in_block() {
    return __shfl_sync(whole_warp, threadIdx.x / lanes, 0);
}

template <class Scalar, class Draws>
__device__ __forceinline__ WarpShared<Scalar, Draws>& shared_of(unsigned warp) {
    static_assert(sizeof(WarpShared<Scalar, Draws>) <= shared_bytes_per_warp);
    extern __shared__ uint4 block_shared[];
    return reinterpret_cast<WarpShared<Scalar, Draws>*>(block_shared)[warp];
}

template <class Scalar>
__device__ __forceinline__ void finish_item(const Work& work, unsigned position,
                                            std::uint64_t chunk, WarpTally<Scalar>& tally) {
    tally.hand_in(position == work.witness.position && chunk == work.witness.chunk);
    if (lane() != 0) return;
    add_atomically(work.transfer.positions[position].paths, work.layout.paths_in(chunk));
    add_atomically(work.transfer.receipt->chunk_checksum, chunk - work.task_first_chunk + 1);
}

// Calls simulate(item, position, paths, draws, tally) for each of this warp's work items. That
// function must pass the tally each payoff, end its last turn, and then pass it each channel's
// sums.
template <class Scalar, class Draws, class Simulate>
__device__ __forceinline__ void for_each_item(const Work& work, Simulate simulate) {
    const unsigned warp = warp_in_block();
    auto& shared = shared_of<Scalar, Draws>(warp);

    // Neighbouring items go to different blocks, so that a partial last iteration is spread evenly.
    const auto items = static_cast<unsigned>(work.chunks.size()) * work.positions;
    for (unsigned item = warp * gridDim.x + blockIdx.x; item < items;
         item += gridDim.x * (blockDim.x / lanes)) {
        const unsigned member = item % work.positions;
        const auto position =
            static_cast<unsigned>(work.members != nullptr ? work.members[member] : member);
        const std::uint64_t chunk = work.chunks.first + item / work.positions;
        WarpTally<Scalar> tally(shared.tally, work.transfer, work.kept, position);
        Draws draws(shared.draws, work.draws, chunk);
        simulate(item, position, work.layout.paths_in(chunk), draws, tally);
        finish_item(work, position, chunk, tally);
    }
}

}  // namespace optmc::cuda
