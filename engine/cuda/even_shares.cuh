// Shares a block's work items evenly among its warps. With whole items alone, some warps would have
// one more than the others, which would stand idle meanwhile.
//
// Each warp takes an equal stretch of the items' groups, from its end backwards. So an item that
// two share is the first of one and the last of the next, which goes on from the state handed over.
#pragma once

#include "engine/cuda/items.cuh"

namespace optmc::cuda {

// An unfinished item's state, in the GPU's memory.
template <class Draws, class Sums>
struct Handover {
    alignas(uint4) typename Draws::Shared draws;
    std::array<Sums, lanes> sums;

    static __device__ void copy(const typename Draws::Shared& from, typename Draws::Shared& to) {
        __syncwarp();
        for (int i = lane(); i < int{sizeof from / sizeof(uint4)}; i += lanes)
            reinterpret_cast<uint4*>(&to)[i] = reinterpret_cast<const uint4*>(&from)[i];
    }
};

// Calls simulate(position, paths, draws, sums, tally) for each of this warp's parts of items. That
// function must pass the tally each payoff, and end its last turn. Items are split only if
// `work.memory` has a Handover for each warp.
template <class Scalar, class Draws, int Channels, class Simulate>
__device__ __forceinline__ void for_each_share(const Work& work, Simulate simulate) {
    using Sums = LaneSums<Scalar, Channels>;
    using State = Handover<Draws, Sums>;
    __shared__ unsigned handed_over;  // a bit for each warp
    if (threadIdx.x == 0) handed_over = 0;
    __syncthreads();

    const unsigned warp = warp_in_block();
    const unsigned warps = blockDim.x / lanes;
    auto& shared = shared_of<Scalar, Draws>(warp);
    const auto state = [&](unsigned of_warp) -> State& {
        return reinterpret_cast<State*>(work.memory)[blockIdx.x * warps + of_warp];
    };

    // Neighbouring items go to different blocks. A warp's share is never less than an item.
    const auto all_items = static_cast<unsigned>(work.chunks.size()) * work.positions;
    const unsigned items = (all_items - blockIdx.x - 1) / gridDim.x + 1;
    const unsigned groups = work.layout.chunk_paths() / group_paths;
    const unsigned pieces = work.memory != nullptr ? groups : 1;  // of an item
    const unsigned share = ::max((items * pieces - 1) / warps + 1, pieces);
    const unsigned begin = warp * share;
    for (unsigned end = ::min(begin + share, items * pieces); end > begin;) {
        const unsigned own = (end - 1) / pieces;
        const unsigned first = ::max(begin, own * pieces) - own * pieces;
        const bool finishes = end % pieces == 0;
        const unsigned item = own * gridDim.x + blockIdx.x;
        const unsigned position = item % work.positions;
        const std::uint64_t chunk = work.chunks.first + item / work.positions;
        const int all_paths = work.layout.paths_in(chunk);
        const int paths =
            (finishes ? all_paths
                      : ::min(all_paths, static_cast<int>(end % pieces) * group_paths)) -
            static_cast<int>(first) * group_paths;
        end = own * pieces;

        Sums sums(work.transfer.subjects[position]);
        if (first > 0) {
            while (!__any_sync(whole_warp,
                               lane() == 0 && (atomicOr(&handed_over, 0) >> (warp - 1) & 1) != 0))
                __nanosleep(200);
            __threadfence_block();
            State::copy(state(warp - 1).draws, shared.draws);
            sums = state(warp - 1).sums[lane()];
        }
        WarpTally<Scalar> tally(shared.tally, work.transfer, work.kept, position);
        Draws draws(shared.draws, work.draws, chunk, static_cast<int>(first) * work.steps);
        simulate(position, paths, draws, sums, tally);
        if (finishes) {
            sums.pass_to(tally);
            finish_item(work, position, chunk, tally);
            continue;
        }
        State::copy(shared.draws, state(warp).draws);
        state(warp).sums[lane()] = sums;
        __threadfence_block();
        __syncwarp();
        if (lane() == 0) atomicOr(&handed_over, 1U << warp);
        tally.hand_in_tails();
    }
}

}  // namespace optmc::cuda
